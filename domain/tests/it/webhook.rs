use std::time::Duration;

use domain::webhook::{
    Delivery, DeliveryAttempt, DeliveryStatus, Format, Notification, SigningSecret, WebhookEvent,
    WebhookKind,
};

use crate::support::*;

const SECRET: &str = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";

/// The vector is from the tests of the Standard Webhooks libraries.
#[test]
fn the_signature_matches_the_published_vector_also_beside_a_second_key() {
    let sign = |secret: &str| {
        let body = r#"{"test": 2432232314}"#;
        parse::<SigningSecret>(secret).sign("msg_p5jXN8AQM9LWM0D4loKWxJek", 1_614_265_330, body)
    };
    let expected = "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=";
    assert_eq!(sign(SECRET), expected);
    let both = sign(&format!("whsec_{} {SECRET}", "A".repeat(32)));
    assert_eq!(both.split(' ').map(|one| one == expected).collect::<Vec<_>>(), [false, true]);
    for bad in ["", "whsec_", "whsec_c2hvcnQ=", "not base64 at all"] {
        assert!(bad.parse::<SigningSecret>().is_err(), "{bad:?}");
    }
}

fn queued() -> Delivery {
    Delivery {
        id: "msg_1".into(),
        endpoint: "ops".into(),
        event: WebhookKind::Transition,
        prompt_key: parse(KEY),
        summary: String::new(),
        payload: String::new(),
        queued_at: noon(),
        status: DeliveryStatus::Pending,
        next_attempt_at: Some(noon()),
        failures: 0,
        attempts: Vec::new(),
    }
}

#[test]
fn a_delivery_is_given_up_after_ten_attempts_over_three_days() {
    let (mut delivery, mut minutes) = (queued(), Vec::new());
    while let Some(at) = delivery.next_attempt_at {
        minutes.push((at.micros() - noon().micros()) / 60_000_000);
        delivery.record(DeliveryAttempt { at, http_status: Some(500), error: None }, None);
    }
    assert_eq!(minutes, [0, 0, 5, 35, 155, 455, 1055, 1895, 3095, 4535]);
    assert_eq!(delivery.status, DeliveryStatus::Failed);
}

#[test]
fn a_receiver_may_lengthen_a_wait_up_to_a_day_and_never_shorten_it() {
    for (asked, wait) in [(0, 5), (90, 90), (u64::MAX, 86_400)] {
        let mut delivery = queued();
        let attempt = DeliveryAttempt { at: noon(), http_status: Some(429), error: None };
        delivery.record(attempt, Some(Duration::from_secs(asked)));
        assert_eq!(delivery.next_attempt_at, Some(noon() + Duration::from_secs(wait)));
    }
}

#[test]
fn a_reason_cannot_mention_link_or_start_a_line_in_a_chat() {
    let event = WebhookEvent::Rollback {
        execution_key: "RBX-1".into(),
        actor: "ada".into(),
        to_version: Some(parse("v1")),
        emergency: false,
        reason: "<@U1> @all\n[here](http://localhost)".into(),
    };
    let body =
        Notification::new(&parse(KEY), None, &parse("v2"), event).body(Format::Slack, noon(), None);
    let text = body["text"].as_str().unwrap();
    assert_says(text, "ada rolled v2 back to v1");
    for live in ["<", "@all", "](", "\n"] {
        assert!(!text.contains(live), "{live:?} in {text:?}");
    }
}
