//! How a prompt's versions answer real traffic, its worst answers, and the review of its pairs.

mod overview;
mod review;

use domain::access::Permission::{Administer, Read};

use crate::page::Pages;

pub fn add(routes: Pages) -> Pages {
    routes
        .get("/quality", Read, overview::show)
        .get("/quality/answers", Read, overview::worst)
        .get("/quality/review", Read, review::show)
        .post("/quality/review", Administer, review::judge)
        .post("/quality/case", Administer, review::make_case)
}
