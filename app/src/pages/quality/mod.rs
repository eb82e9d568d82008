//! How a prompt's versions answer real traffic, its worst answers, and the review of its pairs.

mod overview;
mod review;

use domain::access::Permission::{Edit, Read, ReadText};

use crate::page::Pages;

pub fn add(routes: Pages) -> Pages {
    routes
        .get("/quality", Read, overview::show)
        .get("/quality/answers", ReadText, overview::worst)
        .get("/quality/review", ReadText, review::show)
        .post("/quality/review", Edit, review::judge)
        .post("/quality/case", Edit, review::make_case)
}
