//! The board, one release with its forms, the approval queue and the history.

mod actions;
mod approvals;
mod board;
mod detail;
mod history;
mod stop;

use domain::access::Permission::{Administer, Edit, Read, Release};

use crate::page::Pages;

pub fn add(routes: Pages) -> Pages {
    routes
        .get("/releases", Read, board::show)
        .get("/releases/detail", Read, detail::show)
        .get("/releases/stop", Read, stop::show)
        .post("/releases/transition", Edit, actions::transition)
        .post("/releases/rollback", Release, actions::rollback)
        .post("/releases/shadow", Release, actions::limit_shadow)
        .post("/releases/follow", Release, actions::follow)
        .post("/releases/archive", Administer, actions::archive)
        .post("/evaluations", Edit, actions::evaluate)
        .get("/approvals", Read, approvals::show)
        .post("/approvals/{execution_key}", Edit, approvals::review)
        .get("/history", Read, history::show)
}
