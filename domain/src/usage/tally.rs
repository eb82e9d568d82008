use engine::protocol::Usage;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

use super::Cost;

/// Sums alone, so that the tallies of several nodes, or of several purposes, add up.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    pub assemblies: u64,
    /// Assemblies in which a cap or the budget cut something or left it out.
    pub with_losses: u64,
    pub budget_warnings: u64,
    pub over_budget: u64,
    /// How many assemblies had each label. A bundle can only give a few labels.
    fragments: IndexMap<String, u64>,
    calls: u64,
    failed_calls: u64,
    metered_calls: u64,
    priced_calls: u64,
    input_tokens: u64,
    output_tokens: u64,
    cache_read_tokens: u64,
    cache_write_tokens: u64,
    cost: Cost,
}

/// A tally as people read it. What no call reported is None, which is not zero.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    pub assemblies: u64,
    pub with_losses: u64,
    pub budget_warnings: u64,
    pub over_budget: u64,
    pub fragments: IndexMap<String, u64>,
    pub calls: u64,
    pub failed_calls: u64,
    /// The calls that the tokens cover.
    pub metered_calls: u64,
    /// The calls that the cost covers.
    pub priced_calls: u64,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub cache_read_tokens: Option<u64>,
    pub cache_write_tokens: Option<u64>,
    /// The share of the input tokens that were read from the provider's cache.
    pub cache_hit_rate: Option<f64>,
    pub cost_usd: Option<f64>,
}

impl Tally {
    /// A label that one assembly repeats counts once.
    pub fn count_fragments(&mut self, labels: &[String]) {
        for (index, label) in labels.iter().enumerate() {
            if !labels[..index].contains(label) {
                self.add_fragment(label, 1);
            }
        }
    }

    pub fn count_call(&mut self, usage: Option<Usage>, cost: Option<Cost>, failed: bool) {
        let tokens = usage.unwrap_or_default();
        self.add(&Self {
            calls: 1,
            failed_calls: failed.into(),
            metered_calls: usage.is_some().into(),
            priced_calls: cost.is_some().into(),
            input_tokens: tokens.input_tokens,
            output_tokens: tokens.output_tokens,
            cache_read_tokens: tokens.cache_read_tokens.min(tokens.input_tokens),
            cache_write_tokens: tokens.cache_write_tokens,
            cost: cost.unwrap_or_default(),
            ..Self::default()
        });
    }

    pub fn add(&mut self, other: &Self) {
        let sums = [
            (&mut self.assemblies, other.assemblies),
            (&mut self.with_losses, other.with_losses),
            (&mut self.budget_warnings, other.budget_warnings),
            (&mut self.over_budget, other.over_budget),
            (&mut self.calls, other.calls),
            (&mut self.failed_calls, other.failed_calls),
            (&mut self.metered_calls, other.metered_calls),
            (&mut self.priced_calls, other.priced_calls),
            (&mut self.input_tokens, other.input_tokens),
            (&mut self.output_tokens, other.output_tokens),
            (&mut self.cache_read_tokens, other.cache_read_tokens),
            (&mut self.cache_write_tokens, other.cache_write_tokens),
        ];
        // A provider can claim any number of tokens.
        for (sum, more) in sums {
            *sum = sum.saturating_add(more);
        }
        self.cost = self.cost.plus(other.cost);
        for (label, count) in &other.fragments {
            self.add_fragment(label, *count);
        }
    }

    fn add_fragment(&mut self, label: &str, count: u64) {
        match self.fragments.get_mut(label) {
            Some(sum) => *sum += count,
            None => drop(self.fragments.insert(label.to_owned(), count)),
        }
    }

    pub fn figures(&self) -> Figures {
        let metered = |tokens: u64| (self.metered_calls > 0).then_some(tokens);
        let hit_rate = || self.cache_read_tokens as f64 / self.input_tokens as f64;
        Figures {
            assemblies: self.assemblies,
            with_losses: self.with_losses,
            budget_warnings: self.budget_warnings,
            over_budget: self.over_budget,
            fragments: self.fragments.clone(),
            calls: self.calls,
            failed_calls: self.failed_calls,
            metered_calls: self.metered_calls,
            priced_calls: self.priced_calls,
            input_tokens: metered(self.input_tokens),
            output_tokens: metered(self.output_tokens),
            cache_read_tokens: metered(self.cache_read_tokens),
            cache_write_tokens: metered(self.cache_write_tokens),
            cache_hit_rate: (self.input_tokens > 0).then(hit_rate),
            cost_usd: (self.priced_calls > 0).then(|| self.cost.dollars()),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(EnumString, IntoStaticStr, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Purpose {
    Gateway,
    Render,
    /// Either of those in a scope whose gate is open, on which no move rests.
    OpenScope,
    Evaluation,
    Shadow,
    /// The judge, scoring real traffic.
    Monitor,
    Playground,
}
