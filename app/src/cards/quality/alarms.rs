use server::features::quality::{QualityAlarm, QualityAlarmKind};

use crate::components::{Notice, Tone};
use crate::text::said;

pub fn alarm_notice(
    QualityAlarm { kind, prompt_version: version, explanation, .. }: QualityAlarm,
) -> Notice {
    let what = match kind {
        QualityAlarmKind::Fell => t!("the-live-version-does-worse", version),
        QualityAlarmKind::Worse => {
            t!("the-shadow-answers-worse-than", version)
        }
    };
    Notice::new(Tone::Bad, [what, said(&explanation)].join(" "))
}
