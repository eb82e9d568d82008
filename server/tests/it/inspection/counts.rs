//! The figures come from counts by day, and must be those of the packages themselves.

use std::time::Duration;

use serde_json::json;
use server::testing::TestApp;

use super::support::*;
use crate::support::*;

#[tokio::test]
async fn every_period_counts_just_its_packages_through_inspection_and_deletion() {
    let app =
        TestApp::with_settings(&format!("{BY_HAND}\nevidence: {{ retention: {{ period: 30h }} }}"))
            .await;
    let (prompt, mut sealed) = (orders(&app, "").await, Vec::new());
    for said in ["250", "1", "250", "1", "1", "250"] {
        app.advance(Duration::from_hours(9));
        report(&prompt, said).await;
        sealed.push((app.node.clock.now(), if said == "1" { "FAIL" } else { "PASS" }));
    }
    let tick = Duration::from_micros(1);
    let ends: Vec<_> = sealed.iter().flat_map(|(at, _)| [*at - tick, *at]).collect();
    let agree = async |sealed: &[(domain::Timestamp, &str)]| {
        for (from, to) in ends
            .iter()
            .flat_map(|from| ends.iter().map(move |to| (from, to)))
            .filter(|(a, b)| a <= b)
            .step_by(3)
        {
            let count = |verdict| {
                sealed
                    .iter()
                    .filter(|(at, own)| (from..=to).contains(&at) && *own == verdict)
                    .count()
            };
            let period = format!("from={from}&to={to}");
            let verdicts =
                json!({ "FAIL": count("FAIL"), "PASS": count("PASS"), "NOT_INSPECTED": count("") });
            assert_fields(&get(&app, &format!("overview?{period}")).await["verdicts"], verdicts);
            let failed =
                get(&app, &format!("packages?{period}&promptKey=orders&verdict=FAIL")).await;
            assert_eq!(
                (&failed["total"], items(&failed["rows"]).len()),
                (&json!(count("FAIL")), count("FAIL"))
            );
        }
        let status = app.admin.get("/api/v1/evidence/status").await.json_of(200);
        let bytes =
            app.database.texts("SELECT CAST(SUM(LENGTH(payload)) AS TEXT) FROM packages").await;
        assert_eq!(
            (&status["packages"], status["packageBytes"].to_string()),
            (&json!(sealed.len()), bytes[0].clone())
        );
    };

    agree(&sealed.iter().map(|(at, _)| (*at, "")).collect::<Vec<_>>()).await;
    assert_eq!(inspect(&app).await, 6);
    agree(&sealed).await;
    assert_eq!(app.node.evidence.apply_retention().await.unwrap(), 2);
    agree(&sealed[2..]).await;
}

#[tokio::test]
async fn the_board_counts_a_versions_failed_inspections_however_many_others_have_more() {
    let app = TestApp::with_settings(BY_HAND).await;
    Prompt::live(&app, "triage").await;
    report(&orders(&app, "").await, "twelve").await;
    inspect(&app).await;
    let kept =
        "request_key, scope, version, stage, captured_at, salt, dictionary, payload, verdict";
    let copies = format!(
        "WITH RECURSIVE up(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM up WHERE n < 119)
         INSERT INTO packages (leaf_index, package_id, prompt_key, {kept})
         SELECT 5000 + n, 'copy' || n, 'other' || (n / 2), {kept} FROM packages, up"
    );
    app.database.execute(&copies).await;

    let board = app.admin.get(&format!("{RELEASES}/bundles")).await.json_of(200);
    let rows = [("orders", 1), ("triage", 0)]
        .map(|(key, failed)| json!({ "promptKey": key, "failedInspections": failed, "stoppable": false }));
    assert_fields(&board["bundles"], json!(rows));
}
