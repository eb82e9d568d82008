use domain::access::Permission::{Edit, Read, ReadText, Serve};

use super::routes::Api;
use crate::features::quality::{Quality, QualityAlarm};
use crate::platform::http::{Caller, Json, Listed, Query, Service, lists};
use crate::store::Score;

#[rustfmt::skip]
pub fn add(routes: Api<Quality>) -> Api<Quality> {
    routes
        .about("Quality on traffic")
        .query("/quality", Read, "Get each version's scores, and each candidate's pairs",
            async |it: Service<Quality>, Caller(by), Query(asked)| {
                it.quality(&by, &asked).await.map(Json)
            })
        .query("/quality/answers", ReadText, "List the 50 worst answers by a score; the read is logged",
            async |it: Service<Quality>, Caller(by), Query(asked)| {
                it.worst_answers(&by, &asked).await.map(Listed)
            })
        .query("/quality/alarms", Read, "List live versions that fell, and shadows that are worse",
            async |it: Service<Quality>, Caller(by)| {
                it.alarms(&by, None).await.map(Listed)
            })
        .query("/quality/reviews/next", ReadText, "Get a pair to review blind; the read is logged",
            async |it: Service<Quality>, Caller(by), Query(asked)| {
                it.next_pair(&by, &asked).await.map(Json)
            })
        .command("/quality/reviews", Edit, "Say which answer of a pair is better",
            async |it: Service<Quality>, Caller(by), Json(review)| {
                it.review_pair(&by, &review).await.map(Json)
            })
}

lists!(Score => "answers", QualityAlarm => "alarms");

pub fn add_scores(routes: Api<Quality>) -> Api<Quality> {
    routes.about("Runtime").command(
        "/api/v1/scores",
        Serve,
        "Score an answer",
        async |it: Service<Quality>, Caller(by), Json(score)| {
            it.report_score(&by, &score).await.map(Json)
        },
    )
}
