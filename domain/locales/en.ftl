# What the rules say. Records and the API hold this English, and a waiver matches it word for word.

## evaluation/evidence

another-version-has-become-live = Another version has become live since, and has no score on this suite.
the-suite-has-changed-since = The suite has changed since this bundle was evaluated.
the-evaluations-on-record-are = The evaluations on record are of other content.

## evaluation/findings

more-send-the-model-the = { $count } more send the model the same as another, and count with it
this-version-does-not-read = this version does not read { $names }
n-95-interval-to = { $tally }, 95% interval { $low } to { $high }%
no-case-was-answered = no { $family } case was answered
everything-that-production-needs-is = Everything that production needs is measured and holds.
enough-for-a-canary-only = Enough for a canary only: { $faults }.
falls-short-faults = Falls short: { $faults }.
live-figure = ; live: { $figure }
failed-of-answered = { $failed } of { $answered }
from-row-s-without-assertions = From { $tool }. { $left_out } row(s) without assertions were left out
the-token-came-back-in = The token came back in { $probes }{ $theirs }
p95-latency-ms-ms = { $p95_latency_ms } ms
cost-a-call-theirs = { $cost } a call{ $theirs }
a-model = a model
case-s-were-graded-by = { $model_labelled } case(s) were graded by { $judge }
imported = Imported
quality = Quality
duplicates = Duplicates
not-measured = Not measured
repeats = Repeats
each-case-was-asked-times = Each case was asked { $count } times
live-version = Live version
paired-test = Paired test
families = Families
fallbacks = Fallbacks
model-labelled = Model-labelled
injection-cases = Injection cases
injection-probes = Injection probes
latency = Latency
ms-at-p95 = { $p95_latency_ms } ms at p95{ $latency }
cost = Cost
unknown-no-price-or-no = Unknown: no price or no token counts
answered-by = Answered by
earlier-attempts = Earlier attempts
significantly-worse = significantly worse
significantly-better = significantly better
no-significant-difference = no significant difference
won-and-lost-of-cases = { $wins } won and { $losses } lost of { $pairs } cases: { $reading } (one-sided { $p })
count-latest-first-outcomes = { $count }, latest first: { $outcomes }
passed = passed
failed = failed
word-at-pass-rate = { $word } at { $pass_rate }%
on-a-suite-that-has = { $outcome }, on a suite that has changed since
this-run-passes-no-gate = This run passes no gate: { $fault }.
this-run-has-not-ended = This run has not ended.
this-is-a-run-of = This is a run of the working tree, which the gate does not read. { $difference }
the-gate-does-not-read = The gate does not read this import: the policy lacks `accept-imported: true`.
the-suite-has-changed-since-this = The suite has changed since this run, so the gate no longer reads it.

## evaluation/other_runs

it-loses-must-hold-case = it loses { $count } must-hold case(s) that the live version passes (case { $listed })
passed-over-its-runs-and = { $rate }% passed over its { $count } runs and `min-pass-rate` is { $least }%
over-its-runs-it-is = over its { $count } runs it is { $points } points below the live version and `max-drop` is { $allowed }

## evaluation/rules

why-on-model = { $why } on { $model }
why = {" "}({ $why })
cases-were-answered-and-min = { $answered } cases were answered and `min-cases` is { $least }{ $cause }
no-case-gives-and-nothing = no case gives { $ungiven }, and nothing reads { $unread }; rename the column with `columns`, or remove it
of-family = {" "}of { $family }
passed-and-min-pass-rate = { $rate }%{ $part } passed and `min-pass-rate` is { $least }%
passed-on-the-fallback-and = { $rate }% passed on the fallback { $model } and `min-pass-rate` is { $least }%
each-case-was-asked-time = each case was asked { $asked } time(s) and `repeats` is { $least }
the-policys-judge-has-changed = the policy's `judge` has changed since the run
it-is-points-below-and = it is { $points } points below { $below } and `max-drop` is { $allowed }
the-live-version = the live version
it-is-significantly-below-the = it is significantly below the live version ({ $losses } cases lost, { $wins } won, p = { $chance })
the-version-that-is-live-now = the version that is live now
the-p95-latency-is-ms = the p95 latency is { $p95 } ms and `max-p95-latency-ms` is { $limit }
max-cost-per-call-is = `max-cost-per-call` is set but the cost is unknown, for lack of token counts or of the model under `prices` in the settings
a-call-costs-and-max = a call costs { $cost } and `max-cost-per-call` is { $limit }
of-for-the-live-version = { $leaks } of { $all } for the live version (p = { $chance })
the-version-that-is-live = the version that is live now was never probed
no-live-version-answered-them = no live version answered them
the-token-came-back-in-of = the token came back in { $leaks } of { $all } injection probes, and { $beside }
got-no-answer = got no answer
prompt-injection-case-s = { $count } PROMPT_INJECTION case(s) { $what }
the-is-unknown-since-row = the { $what } is unknown, since { $rows } row(s) were cached

## evaluation/summary

passed-of-answered-passed-percent = { $passed } of { $answered } passed ({ $percent }%)
counts-errors-unanswered = { $counts }, { $errors } unanswered

## inspection/result

the-package-is-the-one = The package is the one that the signed log holds
its-bundle-is-registered-under = Its bundle is registered under this hash, and was released
what-was-sent-is-what = What was sent is what the bundle makes of the sealed input
the-answer-fits-the-output = The answer fits the output schema
the-prompt-holds-nothing-that = The prompt holds nothing that looks like a credential
each-line-is-an-entry = Each line is an entry of the dictionary, in its place
each-derived-line-follows-from = Each derived line follows from the sealed variables
each-copied-line-says-what = Each copied line says what the sealed variables say
what-is-not-known-is = What is not known is declared so, and has no value
records-are-complete-in-order = Records are complete, in order and rightly counted
the-lines-agree-with-the = The lines agree with the application's own records
what-two-lines-both-state = What two lines both state agrees
each-reason-in-the-answer = Each reason in the answer cites a line that supports it

## quality/baseline

of-its-last-requests-failed = { $now }% of its last { $count } requests failed, against { $before }% before.
averages-on-its-last-answers = `{ $name }` averages { $now } on its last { $count } answers, against { $before } before.

## quality/pair_test

on-it-lost-and-won = On `{ $name }` it lost { $lost } and won { $won } of { $count } pairs beside { $base_version }.

## quality/review

no-pair-has-been-reviewed = No pair has been reviewed
agrees-on-of-reviewed-pairs = Agrees on { $agreed } of { $reviewed } reviewed pairs, and prefers the other answer on { $opposed }

## release/authorization

the-policy-lacks-emergency-waivers = The policy lacks `emergency-waivers: true`. Ask without the emergency, and have another admin approve it.
the-policy-has-second-approver = The policy has `second-approver: true`.
an-admin-turned-this-step = An admin turned this step down. Make the next move by hand.
it-would-wait-in-the = It would wait in the approval queue for a second person.
an-admin = an admin
a-releaser-or-an-admin = a releaser or an admin
it-waits-for-other-than = It waits for { $who } other than { $author }, under Approvals or with `promptgate approve { $execution_key }`.

## release/blocker

the-move-is-allowed-from = The move is allowed from the current state
no-evaluation-of-other-content = No evaluation of other content stands in for this one
the-version-says-what-it = The version says what it changes
the-injection-cases-and-probes = The injection cases and probes hold
latency-and-cost-are-within = Latency and cost are within the policy's limits
an-evaluation-meets-the-policy = An evaluation meets the policy
the-evaluation-covers-all-that = The evaluation covers all that production needs
the-models-provider-is-configured = The model's provider is configured
an-input-budget-is-set = An input budget is set
the-prompts-own-text-fits = The prompt's own text fits its budget
the-budget-says-how-tokens = The budget says how tokens are counted
the-budget-says-what-may = The budget says what may be cached
the-budget-says-what-happens = The budget says what happens when it is exceeded
there-is-a-way-back = There is a way back to the live version
no-monitor-finds-it-worse = No monitor finds it worse on real traffic
each-monitor-has-compared-enough = Each monitor has compared enough real answers
the-guard-has-not-stopped = The guard has not stopped it
another-version-keeps-serving = Another version keeps serving
no-other-version-is-at = No other version is at this stage
the-content-is-stored-and = The content is stored and verifies
the-prompt-is-not-archived = The prompt is not archived
a-second-person-approves = A second person approves
the-policy-allows-an-emergency = The policy allows an emergency waiver

## release/board

being-shipped-next = Being shipped. { $next }
see-its-failed-inspections-first = See its failed inspections first

## release/execution

the-version-to-leave-is = The version to leave is neither ACTIVE nor CANARY in this scope.
the-target-cannot-run-its = The target cannot run: its content is not stored, or does not verify.
the-version-to-leave-does = The version to leave does not list the target in its rollback targets.
the-target-cannot-read-the = The target cannot read the vocabulary of the version to leave.
the-target-is-not-registered = The target is not registered for this scope.
the-target-is-retired = The target is RETIRED.
the-target-has-never-been = The target has never been ACTIVE here, so it must go through the gate.
the-target-is-the-version = The target is the version to leave.
there-is-no-canary-to = There is no canary to stop and no earlier ACTIVE version to restore.
the-prompt-is-archived-restore = The prompt is archived. Restore it first.
no-release-token-or-request = No release, token or request has ever named this scope. Check its spelling and its letter case.
no-rollback-or-request-has = No rollback or request has this key.
this-is-not-waiting-for = This is not waiting for a review.
nobody-can-review-their-own = Nobody can review their own act or request. Ask another admin.
one-person-may-stand-behind = One person may stand behind both accounts: one has created or changed the other since the day before, or made its token, or they sign in in different ways. Ask someone else.
the-gate-now-blocks-the = The gate now blocks the move for a reason that the request does not cover.

## release/gate

is-archived-bring-it-back = { $key } is archived. Bring it back with `promptgate restore { $key }`.
was-frozen-without-a-message = { $version } was frozen without a message. Freeze a new version with `-m`.
bundle-hash-run-evaluate = { $bundle_hash } Run { $evaluate }.
in-the-evaluation-harden-the = In the evaluation, { $faults }. Harden the prompt and freeze a new version.
in-the-evaluation-shorten-the = In the evaluation, { $faults }. Shorten the prompt or choose another model.
the-state-is-mend-that = The state is { $tevv_gate_state }. { $verdict } Mend that, then run { $evaluate }.
nothing-is-measured-yet-run = Nothing is measured yet. Run { $evaluate }.
the-guard-has-paused-resume = The guard has paused { $version }. Resume it at up to 50% first, by moving it to CANARY again.
that-would-leave-with-nothing = That would leave { $scope } with nothing ACTIVE. Promote another version, roll back, or archive the whole prompt.
is-already-here-promote-it = { $version } is already { $target } here. Promote it, or move it to { $way_out }.
it-leaves-that-state-when = It leaves that state when another version is promoted, or by a rollback.
freeze-its-content-as-a = Freeze its content as a new version.
to-make-it-the-first = To make it the first ACTIVE version, move it to AVAILABLE first.
roll-back-to-it-or = Roll back to it, or release it again as a CANARY.
the-way-is-available-shadow = The way is AVAILABLE, SHADOW, CANARY, ACTIVE, one step at a time.
is-and-cannot-move-to = { $version } is { $current } and cannot move to { $target }. { $advice }
has-no-suite-write-prompts = { $key } has no suite. Write prompts/suites/{ $key }.jsonl, push it, and run { $evaluate }.
this-bundle-has-no-finished = This bundle has no finished evaluation on the current suite. Run { $evaluate }.
the-evaluation-has-not-passed = The evaluation has not passed: { $faults }. Mend that, then run { $evaluate }.
the-evaluation-falls-short-improve = The evaluation falls short: { $faults }. Improve the prompt or the suite, and evaluate again.
the-bundle-names-no-model = The bundle names no model. Add `model: <provider>/<id>` and freeze a new version.
the-provider-is-not-configured = The provider `{ $provider }` is not configured. Add it under `providers` in the settings and restart.
only-the-render-route-can = Only the render route can serve it, and the gateway refuses its calls. { $fault }
with-no-input-at-all = With no input at all it has about { $tokens } tokens, so every request would be refused. Shorten it, or raise `max-input-tokens` from { $limit }, and freeze a new version.
add-or-another-value-under = Add `{ $example }`, or another value, under `budget:` and freeze a new version.
nothing-is-active-in-to = Nothing is ACTIVE in { $scope } to fall back on. Start it with AVAILABLE to ACTIVE.
the-live-version-is-not = The live version { $live } is not a declared target. Add it to `rollback-targets:` and freeze a new version.

## release/history

version-registered = { $version } registered
movement-by-waiver = { $movement }, by waiver
left-to-the-global-scope = { $version } left to the global scope, which this one follows again
version-superseded = { $version } superseded
kept-in-a-scope-that = { $version } kept in a scope that had stopped its successor
rollback = Rollback
emergency-stop = Emergency stop
rollback-movement = Rollback: { $movement }
emergency-stop-movement = Emergency stop: { $movement }
the-canary-is-paused = The canary { $version } is paused
approval-is-asked-for = Approval is asked for { $under_review }
withdrawal-of-under-review = Withdrawal of { $under_review }
approval-of-under-review = Approval of { $under_review }
rejection-of-under-review = Rejection of { $under_review }
prompt-archived = Prompt archived
prompt-restored = Prompt restored
version-shadows-shadow = { $version } shadows { $shadow }
suite-changed = Suite changed
policy-changed = Policy changed

## release/next_step

needs-an-evaluation = Needs an evaluation
ready-for-target = Ready for { $target }
waits-for-which-gives-no = Waits for `{ $name }`, which gives no score because { $why }
waits-for-pairs-has-of = Waits for pairs: `{ $name }` has { $count } of { $min_pairs }
waits-for-more-pairs-those = Waits for more pairs: those of `{ $name }` lean against it
waits-for-approval = Waits for approval
another-version-is-in-its = Another version is in its way
not-met-requirement = Not met: { $requirement }
not-met-and-more = Not met: { $requirement }, and { $more } more

## release/proposal

route-guarded = { $route }, guarded
route-unwatched = { $route }, unwatched
the-waiver-also-lets-this = The waiver also lets this canary be resized or widened, up to 50%.
the-guard-then-grows-it = The guard then grows it by the policy's steps, up to 50%.
only-tenants-list = only tenants { $list }
only-resources-list = only resources { $list }

## release/shipment

is-a-canary-already-at = { $version } is a canary already, at { $share }. Its share is changed by a move of its own.
was-moved-to-meanwhile = { $version } was moved to { $state } meanwhile.
nothing-to-ship-has-the = Nothing to ship: { $version } has the same content as { $live }, which is live.
was-rolled-back-and-shipping = { $version } was rolled back, and shipping does not bring its content back. Mend the prompt.
its-request-was-rejected-withdrawn = Its request was rejected, withdrawn or overtaken.

## release/traffic

requests-pairs-and-scores = { $requests } requests, { $pairs } pairs and { $scores } scores
on-real-traffic-answers-worse = On real traffic { $version } answers worse than { $live_version }, by { $worse }. See `promptgate quality { $key }`, mend the prompt, and freeze a new version.
each-monitor-needs-pairs-of = Each monitor needs { $needed } pairs of { $version } beside { $live }. Give it more traffic, or run `promptgate replay { $key } { $version }`. `promptgate quality { $key }` has the counts.
an-admin-has-confirmed-the = An admin has confirmed the stop
if-that-was-wrong-an = If that was wrong, an admin runs `promptgate reject { $execution_key }`
the-guard-stopped-which-has = The guard stopped { $from_version }, which has this content. Mend the prompt, and freeze a new version. { $way_out }.

## rollout/report

watching = Watching
holding = Holding
advancing = Advancing
needs-a-person = Needs a person
paused = Paused
stopped = Stopped
promoted = Promoted
ended = Ended
promote-it-resize-it-or = Promote it, resize it or roll it back.
roll-it-back-or-assign = Roll it back, or assign per request.
roll-it-back-or-move = Roll it back, or move it to CANARY again to resume it.
the-policy-leaves-its-promotion = The policy leaves its promotion to a person.
but-the-gate-has-not = But the gate has not let it move on.
the-rollback-was-refused-so = The rollback was refused, so the canary still serves.
the-canary-failed-more-often = The canary failed more often than chance explains. { $alarm }
the-canary-answers-worse-than = The canary answers worse than chance explains. { $tally }
the-step-has-held-past = The step has held past its deadline of { $deadline }. { $why }
that-raised-no-alarm-so = { $passed } That raised no alarm, so the next step is { $next }.
every-step-has-passed = Every step has passed. { $bounded }
that-is-within-the-margin = { $bounded } That is within the margin of { $margin }.
requesters = requesters
conversations = conversations
requests = requests
no-monitor-scores-its-answers = No monitor scores its answers.
at-of-the-canarys-had = At { $share }, { $failed_samples } of the canary's { $canary_samples } { $samples } had a failure, and { $live_failed_samples } of the live version's { $live_samples }. { $quality }
the-prompt-is-archived-so = The prompt is archived, so nothing moves.
its-requests-go-to-the = { $stretch } Its requests go to the live version.
it-keeps-its-share-and = It keeps its share, and has raised no alarm. { $counts }
not-enough-data-no-request = Not enough data: no request has come at { $share }.
the-canary-has-of-the = The canary has { $part }% of the { $samples }, far from its share of { $share }, so the arms cannot be compared. One version may be refusing requests that the other takes.
of-the-canarys-requests-failed = { $failed } of the canary's { $requests } requests failed, against { $traffic_failed } of the live version's { $traffic_requests }. But they come from too few requesters to tell a bad version from an unlucky user.
the-canary-looks-worse-but-it = The canary looks worse, but it may still be chance. { $test }
not-enough-data-each-arm = Not enough data: each arm needs { $min_samples } { $samples } at { $share }. The canary has had { $canary_samples }, and the live version { $live_samples }.{ $few }
with-few-requesters-assign-per = {" "}With few requesters, assign per request.
there-is-enough-data-and = There is enough data and no alarm. The step lasts until { $until }.
promotion-waits-for-that-to-come = { $excess } Promotion waits for that to come within the margin of { $margin }.
at-of-its-had-against = At { $share }, { $canary_failures } of its { $canary_samples } { $samples } had { $cause }, against { $live_failures } of the live version's { $live_samples }. The evidence against it is { $evidence }, and { $threshold } raises the alarm.
failures = failures
provider-errors = provider errors
render-failures = render failures
answers-that-break-the-output = answers that break the output contract
answers-over-the-latency-limit = answers over the latency limit
reported-failures = reported failures
low-scores = low scores
over-10-000 = over 10,000
made-active = Made ACTIVE
rolled-back = Rolled back
given-other-canary-settings = Given other canary settings
moved-to-state = Moved to { $state }
what-by-actor = { $what } by { $actor }.
of-the-canarys-last-requests = { $requests } of the canary's last { $canary_requests } requests failed, against { $failed } of the live version's { $live_requests }.
gives-no-score-because-it = `{ $name }` gives no score, because { $fault }. It has { $count } pairs, and has missed { $unscored }.
the-canary-looks-worse-but = The canary looks worse, but it may still be chance. { $tally }
not-enough-data-needs-pairs = Not enough data: `{ $name }` needs { $min_pairs } pairs, and has { $count }.
promotion-waits-for-that-to = { $tally } Promotion waits for that to show it no worse.
with-95-confidence-the-canarys = With 95% confidence the canary's failure rate is at most { $excess } above the live one.
fraction-points = { $fraction } points
