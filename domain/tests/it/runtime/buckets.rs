use engine::registry::Share;
use serde::Deserialize;
use serde_json::json;

use crate::support::*;

#[derive(Deserialize)]
struct Published {
    format: u32,
    vectors: Vec<Vector>,
}

#[derive(Deserialize)]
struct Vector {
    salt: String,
    id: String,
    bucket: u16,
}

#[test]
fn buckets_match_the_published_vectors() {
    let text = include_str!("../../../../docs/vectors/buckets.json");
    let Published { format, vectors } = serde_json::from_str(text).unwrap();
    assert_eq!((format, vectors.len()), (1, 28));
    for Vector { salt, id, bucket } in vectors {
        assert_eq!(Share::bucket(&salt, &id), bucket, "{salt}:{id}");
        let includes =
            |steps| Share::try_from(f64::from(steps) / 100.0).unwrap().includes(&salt, &id);
        assert_eq!((includes(bucket), includes(bucket + 1)), (false, true), "{salt}:{id}");
    }
}

#[test]
fn a_share_takes_its_part_of_sequential_ids() {
    let ids = 20_000_f64;
    let buckets: Vec<u16> = (0..20_000).map(|n| Share::bucket("s", &format!("user-{n}"))).collect();
    for steps in [50, 1_000, 5_000, 9_900] {
        let (part, taken) =
            (f64::from(steps) / 1e4, buckets.iter().filter(|&&b| b < steps).count());
        let deviation = (ids * part * (1.0 - part)).sqrt();
        assert!((taken as f64 - ids * part).abs() < 4.0 * deviation, "{taken} for {steps}");
    }
}

#[test]
fn every_step_of_a_share_survives_text_and_json() {
    for steps in 0..=10_000 {
        let share: Share = parse(&format!("{}.{:02}", steps / 100, steps % 100));
        assert_eq!((share.percent() * 100.0).round(), f64::from(steps));
        assert_eq!(
            (typed::<Share>(json!(share)), parse::<Share>(&share.to_string())),
            (share, share)
        );
    }
    for text in ["100.01", "-1", "0.005", "NaN", "ten"] {
        assert!(text.parse::<Share>().is_err(), "{text}");
    }
}
