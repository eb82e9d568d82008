//! A token's limits. Each node counts requests by itself, and shares what was spent every second.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use domain::Digest;
use domain::access::{NewToken, SpendLimit};
use domain::usage::Cost;
use governor::clock::Clock as _;
use governor::middleware::NoOpMiddleware;
use governor::state::{InMemoryState, NotKeyed};
use governor::{Quota, RateLimiter};
use parking_lot::Mutex;

use super::saved_file::SavedFile;
use super::snapshot::Snapshots;
use crate::platform::{Clock, Error, Result, Settings};
use crate::store::spend::TokenDay;
use crate::store::{self, DAY_MICROS, Database, day_of};

type RequestLimiter = RateLimiter<NotKeyed, InMemoryState, SinceEpoch, NoOpMiddleware<Duration>>;

pub struct TokenLimits {
    pub(crate) settings: Arc<Settings>,
    pub(crate) database: Database,
    pub(crate) clock: Clock,
    pub(crate) snapshots: Arc<Snapshots>,
    /// By the token's hash. A token's limits never change.
    pub(crate) rates: Mutex<HashMap<Digest, RequestLimiter>>,
    pub(crate) spending: Mutex<Spending>,
    /// Held while saving, so that nothing is added twice.
    pub(crate) saving: tokio::sync::Mutex<()>,
}

#[derive(Default)]
pub(crate) struct Spending {
    /// By all nodes, as last read.
    saved: HashMap<TokenDay, Cost>,
    unsaved: HashMap<TokenDay, Cost>,
    /// The sums of those two, as last written to the file.
    in_file: HashMap<TokenDay, Cost>,
}

/// The token that a request's calls are charged to.
#[derive(Clone)]
pub(crate) struct Payer {
    limits: Arc<TokenLimits>,
    token: Digest,
}

#[derive(Clone)]
pub(crate) struct SinceEpoch(Clock);

impl governor::clock::Clock for SinceEpoch {
    type Instant = Duration;

    fn now(&self) -> Duration {
        Duration::from_micros(self.0.now().micros().unsigned_abs())
    }
}

impl TokenLimits {
    /// Counts a request. Returns a payer if the token has a limit on spend.
    pub(crate) fn admit(
        self: &Arc<Self>,
        token: Digest,
        grant: &NewToken,
    ) -> Result<Option<Payer>> {
        grant.dollars_per_day.map(|most| self.check_spend(token, most)).transpose()?;
        grant.requests_per_minute.map(|most| self.count_request(token, most)).transpose()?;
        Ok(grant.dollars_per_day.map(|_| Payer { limits: self.clone(), token }))
    }

    fn count_request(&self, token: Digest, most: NonZeroU32) -> Result<()> {
        let new = || {
            RequestLimiter::direct_with_clock(
                Quota::per_minute(most),
                SinceEpoch(self.clock.clone()),
            )
        };
        let mut rates = self.rates.lock();
        let rate = rates.entry(token).or_insert_with(new);
        rate.check().map_err(|later| {
            let message = format!("this token may make {most} requests a minute");
            Error::new(StatusCode::TOO_MANY_REQUESTS, "RATE_LIMITED", message)
                .try_after(later.wait_time_from(rate.clock().now()))
        })
    }

    fn check_spend(&self, token: Digest, most: SpendLimit) -> Result<()> {
        let now = self.clock.now();
        let spent = self.spending.lock().sum(&(token, day_of(now)));
        if !most.is_reached_by(spent.dollars()) {
            return Ok(());
        }
        let message = format!("this token has spent its {most} for today, which ends at 00:00 UTC");
        let rest_of_day = DAY_MICROS - now.micros().rem_euclid(DAY_MICROS);
        Err(Error::new(StatusCode::TOO_MANY_REQUESTS, "SPEND_LIMIT_REACHED", message)
            .try_after(Duration::from_micros(rest_of_day.unsigned_abs())))
    }

    /// For a start without the database. With no file, nothing has been spent.
    pub(crate) fn start_from_file(&self) -> Result<()> {
        let sums: Vec<(TokenDay, Cost)> =
            SavedFile::spend(&self.settings).read(self.database.keys()?).unwrap_or_default();
        self.spending.lock().saved = sums.into_iter().collect();
        Ok(())
    }

    /// Brings that file up to date, if it is behind.
    pub(crate) async fn save_spending(&self) -> Result<()> {
        let Some(sums) =
            self.spending.lock().changed_sums().filter(|_| self.settings.keeps_snapshot())
        else {
            return Ok(());
        };
        let (file, keys) = (SavedFile::spend(&self.settings), self.database.keys()?.clone());
        let write = move || file.write(&Vec::from_iter(&sums), &keys).map(|()| sums);
        let written = tokio::task::spawn_blocking(write).await.map_err(Error::internal)??;
        self.spending.lock().in_file = written;
        Ok(())
    }

    /// Saves what this node has spent, and learns what the others have.
    pub async fn share_spending(&self) -> Result<()> {
        let _turn = self.saving.lock().await;
        let unsaved = self.spending.lock().unsaved.clone();
        let snapshot = self.snapshots.current();
        let mut grants = snapshot.tokens.values().filter_map(|by| by.token.as_ref());
        let mut tx = match unsaved.is_empty() {
            false => self.database.write(store::spend::LOCK).await?,
            true if grants.any(|it| it.dollars_per_day.is_some()) => self.database.read().await?,
            true => return Ok(()),
        };
        for (of, cost) in &unsaved {
            store::spend::add(&mut tx, *of, *cost).await?;
        }
        let saved = store::spend::of_day(&mut tx, day_of(self.clock.now())).await?;
        tx.commit().await?;

        let mut spending = self.spending.lock();
        spending.saved = saved;
        spending.unsaved.retain(|of, cost| {
            let written = unsaved.get(of).map_or(0, |it| it.billionths());
            *cost = Cost::from_billionths(cost.billionths() - written);
            cost.billionths() > 0
        });
        Ok(())
    }
}

impl Spending {
    fn sum(&self, of: &TokenDay) -> Cost {
        let parts = [&self.saved, &self.unsaved].map(|it| it.get(of));
        parts.into_iter().flatten().copied().fold(Cost::default(), Cost::plus)
    }

    fn changed_sums(&self) -> Option<HashMap<TokenDay, Cost>> {
        let all = self.saved.keys().chain(self.unsaved.keys());
        let sums = all.map(|of| (*of, self.sum(of))).collect();
        (sums != self.in_file).then_some(sums)
    }
}

impl Payer {
    pub fn charge(&self, cost: Cost) {
        let today = (self.token, day_of(self.limits.clock.now()));
        let mut spending = self.limits.spending.lock();
        let unsaved = spending.unsaved.entry(today).or_default();
        *unsaved = unsaved.plus(cost);
    }
}
