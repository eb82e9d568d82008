use domain::access::Permission::{Administer, Audit};

use super::routes::Api;
use crate::features::keys::{KeyGeneration, Keys};
use crate::platform::http::{Caller, Listed, Service, lists};

#[rustfmt::skip]
pub fn add(routes: Api<Keys>) -> Api<Keys> {
    routes
        .about("Keys")
        .query("/keys", Audit, "List the generations of the keys",
            async |it: Service<Keys>| it.generations().await.map(Listed))
        .command("/keys/rotate", Administer, "Add a generation, and put it in force",
            async |it: Service<Keys>, Caller(by)| it.rotate(Some(&by.user)).await.map(Listed))
}

lists!(KeyGeneration => "generations");
