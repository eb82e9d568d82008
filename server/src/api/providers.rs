use domain::access::Permission::{Administer, Audit};

use super::routes::Api;
use crate::features::providers::{Connections, ProviderSummary};
use crate::platform::Result;
use crate::platform::http::{Json, Listed, Path, Service, lists};
use crate::platform::settings::Setting;

#[rustfmt::skip]
pub fn add(routes: Api<Connections>) -> Api<Connections> {
    routes
        .about("Providers and settings")
        .query("/providers", Audit, "List the providers",
            async |it: Service<Connections>| Listed(it.provider_summaries()))
        .command("/providers/{name}/test", Administer, "Test a connection; a failure is a 200 too",
            async |it: Service<Connections>, Path::<String>(name)| {
                it.test_provider(&name).await.map(Json)
            })
        .query("/settings", Audit, "List the settings in force, with secrets hidden", settings)
}

lists!(ProviderSummary => "providers", Setting => "settings");

async fn settings(connections: Service<Connections>) -> Result<Listed<Setting>> {
    Ok(Listed(connections.settings.effective()?))
}
