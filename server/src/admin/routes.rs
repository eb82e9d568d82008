use axum::extract::State;
use domain::access::Permission::{Administer, Read};

use super::{ConnectionTest, ProviderSummary};
use crate::http::{Json, Listed, Path, Routes, lists};
use crate::settings::Setting;
use crate::{Result, Services};

pub fn add(routes: Routes) -> Routes {
    routes
        .about("Providers and settings")
        .query("/providers", Read, providers, "List the providers")
        .command(
            "/providers/{name}/test",
            Administer,
            test_provider,
            "Test a connection; a failure is a 200 too",
        )
        .query("/settings", Read, settings, "List the settings in force, with secrets hidden")
}

lists!(ProviderSummary => "providers", Setting => "settings");

async fn providers(State(services): State<Services>) -> Listed<ProviderSummary> {
    Listed(services.provider_summaries())
}

async fn test_provider(
    State(services): State<Services>,
    Path(name): Path<String>,
) -> Result<Json<ConnectionTest>> {
    services.test_provider(&name).await.map(Json)
}

async fn settings(State(services): State<Services>) -> Result<Listed<Setting>> {
    Ok(Listed(services.settings.effective()?))
}
