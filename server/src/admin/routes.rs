use axum::extract::State;
use domain::access::Permission::{Administer, Read};

use super::{ConnectionTest, ProviderSummary};
use crate::http::{Json, Listed, Path, Routes};
use crate::settings::Setting;
use crate::{Result, Services};

pub fn add(routes: Routes) -> Routes {
    routes
        .get("/providers", Read, providers)
        .post("/providers/{name}/test", Administer, test_provider)
        .get("/settings", Read, settings)
}

async fn providers(State(services): State<Services>) -> Listed<ProviderSummary> {
    Listed("providers", services.provider_summaries())
}

async fn test_provider(
    State(services): State<Services>,
    Path(name): Path<String>,
) -> Result<Json<ConnectionTest>> {
    services.test_provider(&name).await.map(Json)
}

async fn settings(State(services): State<Services>) -> Result<Listed<Setting>> {
    Ok(Listed("settings", services.settings.effective()?))
}
