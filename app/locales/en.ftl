# The console's words. Backticks mark a command or a name.

## cards/account

command-line-set-up-or = Command line, set-up or sign-on
password = Password
single-sign-on = Single sign-on
service-account = Service account
active = Active
disabled = Disabled
removed = Removed
never = Never
at-least-15-characters-a = At least 15 characters. A few words do well.
grants = Grants
account = Account
user-name = User name
kind = Kind
role = Role
status = Status
created = Created
last-sign-in = Last sign-in
made-an-admin = Made an admin
made-an-auditor = Made an auditor
made-an-editor = Made an editor
made-a-releaser = Made a releaser
grants-changed = Grants changed
role-withdrawn = Role withdrawn
token-made = Token made
token-revoked = Token revoked
enabled = Enabled
password-changed = Password changed
password-reset = Password reset
by = By
when = When
changes = Changes
what = What
none-they-are-made-under = None. They are made under Admin, Tokens.
token = Token
owner = Owner
last-used = Last used
ends = Ends
action = Action
only = only{" "}
unnamed = Unnamed
expired = Expired
revoked = Revoked
revoke = Revoke
yes-revoke = Yes, revoke
made = , made{" "}

## cards/cases

previous = Previous
next = Next
all = All
flipped = Flipped
missed = Missed
probes = Probes
prompt-version-live = { $prompt_version } (live)
there-are-none = There are none.
case = Case
input = Input
cases-total = Cases ({ $total })
won = Won
lost = Lost
the-fallback-model = The fallback { $model }
probe = Probe
from-traffic = From traffic
must-hold = Must hold
pass = Pass
fail = Fail
error = Error
passes-of-count-pass = { $passes } of { $count } pass
model-labelled = Model-labelled
in-place-of-the-earlier = , in place of the earlier one of this input

## cards/comparison/changes

nothing-the-two-versions-have = Nothing: the two versions have the same hash.
what-changed = What changed
changed-elements-as-they-are = Changed elements, as they are hashed
removed-inline = removed
added = added
the-hashes-differ-and-the = The hashes differ, and the content shows no more.

## cards/comparison/traffic

share-of-compared-comparable = { $share } of { $compared } comparable
elements-changed = Elements changed
of-elements = of { $elements }
shadow-runs = Shadow runs
of-the-candidate = of the candidate
paired = Paired
with-the-bases-answer = with the base's answer
disagreements = Disagreements
not-comparable = Not comparable
a-side-has-no-decision = a side has no decision
summary = Summary
inspector-failed-failed = Inspector: { $failed } failed
all-others = All others
outcomes-by-stage = Outcomes by stage
packages = Packages
latency = Latency
ms = {" "}ms
tokens-in = Tokens in
tokens-out = Tokens out
version = Version
mean-latency-and-tokens = Mean latency and tokens
replay-the-period-or-let = Replay the period, or let { $candidate } shadow while { $base } is live.
has-no-sealed-decision-on = { $base } has no sealed decision on a request that { $candidate } shadowed.
pairs = Pairs
no-pairs-in-this-period = No pairs in this period
of-disagreements-first = { $pairs } of { $paired }, disagreements first
no-pair-has-a-decision = No pair has a decision on both sides. Either the calls failed, or the answers are not plain JSON with the field that `decision` names.
result = Result
base = Base
candidate = Candidate
answers-the-requests-that-decided = { $candidate } answers the requests that { $base } decided in this period, newest first. Each is one call to its model.
replay = Replay
replay-this-period = Replay this period
at-most = At most

## cards/drafts

edit-as-a-draft-version = Edit as a draft: { $version }
edit-as-a-draft = Edit as a draft
a-blank-page = a blank page
draft-of-prompt-key = Draft of { $prompt_key }
started-from = Started from
edited = Edited
by-name = by { $name }
drafts = Drafts
draft = Draft

## cards/evaluation

not-evaluated = Not evaluated
as-the-live-version = { $rate }% as the live version
passed = Passed
canary-only = Canary only
failed = Failed
imported = Imported
verdict-at-rate = { $verdict } at { $rate }%
running = Running
incomplete = Incomplete
cancelled = Cancelled
suite-changed = Suite changed
not-counted = Not counted
verdict = Verdict
this-bundle-has-no-finished = This bundle has no finished evaluation on the current suite.
run-of = Run of{" "}
all-runs = All runs
run-the-suite = Run the suite
repeats = Repeats
evaluation = Evaluation

## cards/evidence/acts

newest = Newest
older = Older
nothing-is-recorded-yet = Nothing is recorded yet
searches-reads-exports-holds-and = Searches, reads, exports, holds and deletions appear here.
act = Act
who = Who
about = About
log-entry = Log entry
recorded-acts = Recorded acts
read = Read
search = Search
comparison = Comparison
export = Export
hold-placed = Hold placed
hold-lifted = Hold lifted
erasure = Erasure
retention = Retention
count-packages = Packages: { $count }
the-server = the server

## cards/evidence/exchange

exact-bytes = Exact bytes
the-streams-events-without-its = The stream's events, without its comments and its own line ends
as-text-with-our-key = As text, with our key hidden and � for any byte that was not UTF-8
nothing-kept-no-answer-one = Nothing kept: no answer, one that is not UTF-8 or too long, or a refusal of our key
as-the-application-reported-it = As the application reported it
the-answer-has-no-text = The answer has no text.
parameters = Parameters
variables-and-other-input = Variables and other input
the-models-first-answer-was = The model's first answer was below the minimum action, so it was asked again.{" "}
above-is-what-the-application = Above is what the application got in the end; the exact bytes are the first answer.
the-retrys-request = The retry's request
the-retrys-answer = The retry's answer
prompt-as-sent = Prompt as sent
answer = Answer
prompt-and-answer = Prompt and answer
this-prompt-keeps-no-text = This prompt keeps no text. Whoever has the bytes can match their SHA-256 to these.
request = Request
download-the-part = Download the { $part }
no-role = no role

## cards/evidence/facts

ms-ms = { $ms } ms
first-chunk-in = first chunk in { $ms }
from-the-cache = { $tokens } from the cache
input-tokens = Input tokens
output-tokens = Output tokens
providers-status = Provider's status
figures = Figures
promptgate-which-made-the-call = promptgate, which made the call
the-application-which-says-that = The application, which says that it made this call
correlation = Correlation
event = Event
user = User
tenant = Tenant
session = Session
resource = Resource
resource-id = Resource id
decision = Decision
witness = Witness
scope = Scope
masked = Masked
in-the-the-package-keeps = In the { $parts }. The package keeps a salted hash of each original.
minimum-action = Minimum action
open-the-release = Open the release
error-status-after-latency-ms = { $error }{ $status } after { $latency_ms } ms
tried-before = Tried before
bundle = Bundle
hash = Hash
state-then = State then
model = Model
change = Change
approval = Approval
open-the-shadow = Open the shadow
open-the-live-decision = Open the live decision
pair = Pair
compare-the-versions = Compare the versions
nobody-has-opened-it-before = Nobody has opened it before. This read is recorded.
read-by = Read by
in-an-export-that-may = in an export that may hold it: { $subject }
earlier = Earlier
make-it-a-test = Make it a test
the-input-is-copied-into = The input is copied into the suite, where it stays until its user is erased. Versions must then be evaluated again, and none may lose this case once the live one passes it.
expected-decision = Expected decision
leave-it-empty-if-this = Leave it empty if this one was right.
add-to-the-suite = Add to the suite

## cards/evidence/filter

prompt = Prompt
stage = Stage
from = From
to = To
clear = Clear
request-correlation-or-package-id = Request, correlation or package id

## cards/evidence/holds

reason = Reason
none-is-in-force-so = None is in force, so retention and erasure apply to every package.
legal-holds = Legal holds
keeps = Keeps
placed = Placed
why = Why
lift = Lift
prompt-key = Prompt { $key }
user-id = User { $id }
tenant-id = Tenant { $id }
why-it-ends = Why it ends
place-a-hold = Place a hold
it-keeps-the-packages-that = It keeps the packages that match all that you fill in, and has every such request sealed.
any = Any
place-the-hold = Place the hold
erase-a-users-packages = Erase a user's packages
cases-made-of-them-go = Cases made of them go too, and held ones when their hold is lifted. The reason is logged for good, so name nobody in it.
i-know-that-this-cannot = I know that this cannot be undone
erase = Erase

## cards/evidence/labels

no-decision = No decision
no-text = No text
damaged = Damaged
reported = Reported
partial = Partial
met = Met
met-on-the-retry = Met on the retry
the-fallback-was-given = The fallback was given
not-met = Not met

## cards/evidence/proof

verified = Verified
matches = matches
does-not-verify = Does not verify
does-not-match = does not match
the-stored-package-entry-of = The stored package { $finding } entry { $leaf_index } of the signed log, which has { $tree_size } entries.
leaf = Leaf
salt = Salt
path-to-the-root = Path to the root
checkpoint = Checkpoint
proof = Proof
that-is-this-servers-word = That is this server's word. To check it yourself, export this request and run `promptgate evidence verify`.
inclusion-proof = Inclusion proof

## cards/input

other-input = Other input
name-optional = { $name } (optional)
this-prompt-has-no-variables = This prompt has no variables.
history-and-more = History and more
yaml-or-json-with-history = YAML or JSON with history, messages, section, pass or assembly, as in a suite's case.

## cards/inspection/filter

check = Check
outcome = Outcome
entry = Entry

## cards/inspection/findings

line-of-the-message = Line { $line_number } of the { $role } message
findings = Findings
lines-count = Lines: { $count }
this-package-holds-no-text = This package holds no text to show.
more-lines-have-no-findings = { $left_out } more lines have no findings.
mismatch = Mismatch
unverifiable = Unverifiable
expected = Expected
actual = Actual
source = Source

## cards/inspection/labels

every-check-matched = every check matched
something-does-not-match = something does not match
no-mismatch-but-not-all = no mismatch, but not all could be verified
nothing-found = Nothing found
an-ordinary-prompt-which-needs = an ordinary prompt, which needs no line checks
the-inspection-could-not-finish = the inspection could not finish
not-inspected = Not inspected
waiting-or-not-in-the = waiting, or not in the sample
seal-integrity = Seal integrity
bundle-trace = Bundle trace
render-match = Render match
output-contract = Output contract
secret-exposure = Secret exposure
dictionary-contract = Dictionary contract
decision-fact-match = Decision fact match
fact-accuracy = Fact accuracy
unknown-declared = Unknown declared
past-record-notation = Past record notation
source-truth = Source truth
same-fact = Same fact
reason-match = Reason match

## cards/inspection/tables

entries-with-most-mismatches = Entries with most mismatches
block = Block
resources-with-most-mismatches = Resources with most mismatches
none-in-this-period = None in this period.
these-hold-of-the-packages = These hold { $shown } of the { $total } packages. Choose a prompt to see its versions.
versions = Versions
answers-that-had-a-minimum = Answers that had a minimum action

## cards/manifest

none = none
any-version-that-has-served = any version that has served
own-reads-compatible = { $own }; reads { $compatible }
parent = Parent
what-changed-inline = what changed
manifest = Manifest
bundle-hash = Bundle hash
frozen = Frozen
frozen-on-by-author = { $frozen_on } by { $author }
rolls-back-to = Rolls back to
vocabulary = Vocabulary
golden-inputs = Golden inputs
the-eleven-elements = The eleven elements
element = Element
state = State

## cards/preview

line-line = , line { $line }
keep-my-text-as-a = Keep my text as a new draft
not-saved-message = Not saved: { $message }.
none-title = None
the-sample-variables-give-no = The sample variables give no preview: { $why }
preview = Preview
variables = Variables
of-limit = {" "}of { $limit }
about-input-tokens-limit = About { $input_tokens }{ $limit }
cut-or-dropped = {" "}({ $losses } cut or dropped)
tokens = Tokens
fragments = Fragments
cache-boundary-a-provider-may = Cache boundary: a provider may cache what is above
system = System
assistant = Assistant
the-server-did-not-answer = The server did not answer, or you were signed out. What you typed is still here: sign in again in another tab.
stopped = Stopped

## cards/prompt/cases

add-a-case = Add a case
no-cases-yet = No cases yet
a-version-gets-traffic-only = A version gets traffic only once it has passed a suite. Upload a file, or add cases one by one.
cases = Cases
no-case-has-this-text = No case has this text.
find-a-case = Find a case
download = Download
edit-case-number = Edit case { $number }
edit = Edit
upload-cases = Upload cases
suite-file = Suite file
csv-or-excel-with-a = CSV or Excel with a column for each variable and one named expected, or JSON Lines.
upload = Upload
replace-the-present-cases = Replace the present cases

## cards/prompt/figures

some-of-calls-calls = { $some } of { $calls } calls
no-price-is-set = no price is set
assemblies = Assemblies
with-a-cut = with a cut
model-calls = Model calls
cache-hit-rate = Cache hit rate
tokens-read = tokens read
cost = Cost

## cards/prompt/live

follows-the-global-scope = Follows the global scope
its-content-is-missing-or = Its content is missing or damaged, so every request is refused.
live = Live

## cards/prompt/policy

no = No
yes = Yes
fewest-cases = Fewest cases
that-must-have-been-answered = That must have been answered.
lowest-pass-rate = Lowest pass rate
from-0-to-1 = From 0 to 1.
largest-drop = Largest drop
below-the-live-version-from = Below the live version, from 0 to 1.
how-often-each-case-is = How often each case is asked.
injection-probes = Injection probes
the-most-in-one-run = The most in one run.
required-families = Required families
with-commas-between = With commas between.
highest-p95-latency-ms = Highest p95 latency (ms)
empty-for-no-limit = Empty for no limit.
highest-cost-of-a-call = Highest cost of a call ($)
accept-imported-results = Accept imported results
a-second-person-approves = A second person approves
emergency-waivers = Emergency waivers
unless-a-second-person-approves = Unless a second person approves
steps = Steps (%)
promotion = Promotion
by-a-person = By a person
by-the-guard = By the guard
drawn-into-the-canary = Drawn into the canary
each-requester = Each requester
each-conversation = Each conversation
each-request = Each request
samples-for-a-step = Samples for a step
in-each-arm = In each arm.
shortest-step = Shortest step
such-as-10m = Such as 10m.
deadline = Deadline
a-person-is-asked-after = A person is asked after it.
margin = Margin
how-much-more-it-may = How much more it may fail, from 0 to 1.
latency-limit-ms = Latency limit (ms)
empty-follows-the-p95-limit = Empty follows the p95 limit.
its-parameters-yaml = Its parameters (YAML)
sample = Sample (%)
of-the-requests = Of the requests.
daily-cap-model-calls = Daily cap (model calls)
the-judges-calls-count-too = The judge's calls count too.
fewest-pairs = Fewest pairs
on-each-monitor = On each monitor.
empty-the-whole-row-to = Empty the whole row to remove it.
monitor = Monitor
rubric-for-the-judge = Rubric, for the judge
pattern-to-match = Pattern to match
other-checks-yaml = Other checks (YAML)
score = Score
lowest-value = Lowest value
empty-for-0 = Empty for 0.
highest-value = Highest value
empty-for-1 = Empty for 1.
better-is = Better is
higher = Higher
lower = Lower
column-in-the-file = Column in the file
read-as = Read as
a-variables-name-or-expected = A variable's name, or expected.
the-gates-policy = The gate's policy
what-an-evaluation-must-show = What an evaluation must show
people = People
the-canarys-guard = The canary's guard
monitors-on-real-traffic = Monitors on real traffic
judge = Judge
the-model-that-grades-by = The model that grades by rubrics.
scores-that-applications-report = Scores that applications report
columns-of-an-uploaded-table = Columns of an uploaded table
save-the-policy = Save the policy

## cards/prompt/policy_form

this-is-not-the-policys = this is not the policy's form
two-rows-have-the-name = two rows have the name { $name }
a-row-has-no-name = a row has no name; name it, or empty all of it

## cards/prompt/snippets

call-it = Call it
put-a-runtime-token-in = Put a runtime token in `APP_TOKEN`. Each user stays on one side of a canary.

## cards/prompt/steps

shipping-stopped-why = Shipping stopped: { $why }
follow-the-rollout = Follow the rollout
it-waits-for-a-second = It waits for a second person.
the-suite-is-running = The suite is running.
it-goes-on-by-itself = It goes on by itself, also if you leave.
make-it-active = Make it ACTIVE
it-answers-all-traffic-and = It answers all traffic, and the live version is kept to roll back to.
ship = Ship
it-goes-live-at-once = It goes live at once, and answers all traffic.
it-is-evaluated-shadows-if = It is evaluated, shadows if there are monitors, and starts as a guarded canary.
on-its-way = On its way: { $version }
all-its-moves-and-settings = All its moves and settings
count-pairs = Pairs: { $count }
evaluated = Evaluated
shadow = Shadow
canary = Canary
done = Done
blocked = Blocked
later = Later
fails = Fails
cases-that-it-lost = Cases that it lost: { $count }

## cards/prompt/tabs

overview = Overview
tests = Tests
quality = Quality
evidence = Evidence
history = History
this-prompt = This prompt

## cards/prompt/usage

with-a-long-system-text = with a long system text
over-budget = over budget
try-version = Try { $version }
try = Try
not-used-yet = Not used yet
pins-and-fragments = Pins and fragments
no-pins-the-content-is = No pins: the content is missing or damaged.
pin = Pin
no-request-has-had-an = No request has had an override, a skill, memory or an extra instruction.
fragment = Fragment
share = Share
used-by = Used by

## cards/quality/alarms

the-live-version-does-worse = The live version { $version } does worse than it did.
the-shadow-answers-worse-than = The shadow { $version } answers worse than the live version.

## cards/quality/monitors

checks = Checks
reviewers = Reviewers
monitors = Monitors
agreement-with-reviewers = Agreement with reviewers
no-call-had-a-price = no call had a price
for-some-calls = for { $some } calls
today-utc = Today (UTC)
of-daily-call-cap-allowed = of { $daily_call_cap } allowed
in-these-days = In these days
sampled = Sampled
capped = Capped
dropped = Dropped
no-score = No score
model-calls-for-scoring = Model calls for scoring

## cards/quality/pairs

worse = Worse
no-worse = No worse
better = Better
undecided = Undecided
gives-no-score-because = `{ $name }` gives no score, because { $fault }.
of-min-pairs-needed = {" "}of { $min_pairs } needed
and-with-no-score = , and { $unscored } with no score
threshold-decides = {" "}({ $threshold } decides)
scores = Scores
review = Review
evidence-against-it = Evidence against it
beside-on-the-same-inputs = { $candidate } beside { $base }, on the same inputs

## cards/quality/scores

application = Application
mean = Mean
n-95-interval = 95% interval
worst-answers = Worst answers
lower-is-better = lower is better
higher-is-better = higher is better
not-declared-in-the-policy = not declared in the policy, so nothing acts on it
mean-of-by-version = Mean of { $name } by version
answers = Answers
open = Open
not-sealed = Not sealed

## cards/release/entries

nothing-has-happened-yet = Nothing has happened yet
the-first-push-starts-the = The first push starts the history.
not-met-requirement = Not met: { $requirement }
refused = Refused
approved-by-by = approved by { $by }
it-rested-on = It rested on { $known }.

## cards/release/gate

this-version-is-live-it = This version is live. It leaves when another is promoted, or by a rollback.
this-version-is-retired-and = This version is retired, and stays as history.
gate = Gate
needs-a-second-person = Needs a second person
waived = Waived
ready = Ready
count-to-clear = { $count } to clear
an-emergency-stop-of-the = An emergency stop of the live version would go back to this one. Once it is retired, that stop is refused.
ask-for-this-move = Ask for this move
ask-a-second-admin = Ask a second admin
resume-the-canary = Resume the canary
first-release = First release
nothing-serves-in-this-scope = Nothing serves in this scope yet, so this version can start it.
canary-settings = Canary settings
users-who-are-in-the = Users who are in the canary stay in it as it grows. Over 50% needs all that ACTIVE needs.
resize-the-canary = Resize the canary
it-answers-a-share-of = It answers a share of the users. Over 50% needs all that ACTIVE needs.
start-the-canary = Start the canary
it-can-then-answer-copies = It can then answer copies of real requests, which are sealed and reach nobody.
move-to-shadow = Move to SHADOW
withdrawal = Withdrawal
it-gets-no-more-copies = It gets no more copies, and goes back to AVAILABLE to make room for another candidate.
stop-the-shadow = Stop the shadow
end-of-the-canary = End of the canary
its-users-go-back-to = Its users go back to the live version.
stop-the-canary = Stop the canary
retirement = Retirement
it-can-never-serve-in = It can never serve in this scope again, not even by a rollback.
retire-it = Retire it
holds = Holds
share-of-traffic = Share of traffic (%)
if-the-guard-grows-it = If the guard grows it, empty is its first step
tenants = Tenants
comma-separated-empty-is-all = Comma-separated; empty is all
resource-families = Resource families
path-prefixes-or-ids-empty = Path prefixes or ids; empty is all

## cards/release/proposal

make-an-exception = Make an exception
a-waiver-is-for-this = A waiver is for this hash, needs the reason above, and marks the version for good.
ask-for-a-waiver = Ask for a waiver
nothing-moves-until-a-second = Nothing moves until a second admin approves.
waive-in-an-emergency = Waive in an emergency
moves-now-and-is-reviewed = Moves now, and is reviewed afterwards.
waiver-rejected = Waiver rejected
waived-not-reviewed = Waived, not reviewed
awaits-approval = Awaits approval
stopped-by-the-guard = Stopped by the guard
worse-on-traffic = Worse on traffic
unwatched = Unwatched
waived-requirement = Waived: { $requirement }
open-the-queue = Open the queue
waiting-for-approval = Waiting for approval
waivers-of-this-hash = Waivers of this hash
by-by = by { $by }
by-by-note = by { $by }: { $note }
asked = Asked
actor-for-author = { $actor }, for { $author }
key = Key
compare-with-live = Compare with { $live }
open-the-version = Open the version
reach = Reach
waives = Waives
promotion-of-key-route = Promotion of { $key } { $route }
waiver-for-key-route = Waiver for { $key } { $route }
emergency-waiver-for = Emergency waiver for { $key } { $route }
change-of-the-policy-of = Change of the policy of { $key }

## cards/release/rollback

it-was-itself-stopped-before = It was itself stopped before.
choose-a-version = Choose a version
rollback = Rollback
either-button-moves-the-traffic = Either button moves the traffic at once. An emergency stop also asks a second admin to review it afterwards.
back-to = Back to
roll-back = Roll back
emergency-stop = Emergency stop
rollbacks = Rollbacks
executed = Executed
awaiting-approval = Awaiting approval
approved = Approved
rejected = Rejected
withdrawn = Withdrawn
lapsed = Lapsed
nothing = nothing

## cards/release/scopes

scope-stays-on-version = { $scope } stays on { $version }
a-global-move-does-not = A global move does not reach a scope that has a live version of its own.
follow-the-global-scope-again = Follow the global scope again
this-scope-gives-up-its = This scope gives up its own live version. From then on it gets the global one, and every global move.
follow-the-global-scope = Follow the global scope

## cards/release/shadow

gets-no-copies = Gets no copies
its-copies-fail = Its copies fail
run = Run
skipped = Skipped
this-version-is-no-longer = This version is no longer in SHADOW.
no-request-is-copied-while = No request is copied while the sample is 0%.
it-gets-copies-of-of = It gets copies of { $share } of the requests. Calls today (UTC): { $calls_today } of { $daily_call_cap }.
its-packages = Its packages
empty-follows-the-servers-settings = Empty follows the server's settings
save-the-limits = Save the limits

## cards/rollout/figures

no-traffic-yet = No traffic yet
both-arms-appear-here-with = Both arms appear here with the first request.
requests-in-each = Requests in each { $period }
traffic = Traffic
requests-that-failed = Requests that failed
now = now
began = Began
the-that-had-a-failure = The { $samples } that had a failure. Evidence of { $threshold } stops the canary; a sound one gets there in at most 1 rollout of 20.
steps-title = Steps
evidence-against-the-canary = Evidence against the canary
failed-samples-of-samples-rate = { $failed_samples } of { $samples } ({ $rate })
all-samples = All { $samples }
with-cause = With { $cause }
failures-by-cause = Failures by cause
summed-over-the-steps = Summed over the steps

## cards/rollout/form

watches-it-at-this-share = Watches it at this share
watches-it-and-grows-it = Watches it and grows it
is-off = Is off
the-default = The default
guard = Guard
it-stops-a-canary-that = It stops a canary that does worse than the live version
with-few-requesters-draw-each = With few requesters, draw each request

## cards/rollout/table

step = Step
started = Started
rollout = Rollout
key-version-in-scope = { $key } { $version } in { $scope }

## cards/traffic

last-hour = Last hour
n-24-hours = 24 hours
n-7-days = 7 days
n-30-days = 30 days
period = Period
version-paused = { $version } paused
version-live = { $version } live
version-stopped = { $version } stopped
down = Down
its-last-calls-to-the = Its last { $streak } calls to the provider have all failed.
failing = Failing
of-its-calls-in-the = { $failed } of its { $calls } calls in the last five minutes failed.
no-request-in-this-period = No request in this period
choose-a-longer-one-or = Choose a longer one, or have an application call a live prompt.
all-prompts = All prompts
requests = Requests
failed-calls = Failed calls
mean-latency = Mean latency
priced-of-calls-calls = { $priced } of { $calls } calls
failed-of-calls-calls = { $failed } of { $calls } calls

## components/chart

as-a-table = As a table

## components/navigation

home = Home
prompts = Prompts
releases = Releases
rollouts = Rollouts
approvals = Approvals
inspector = Inspector
admin = Admin
sections = Sections

## components/numbers

number-ms = { $number } ms

## components/values

copy = Copy
copied = Copied
global = Global
auditor = Auditor
editor = Editor
releaser = Releaser

## fields

expected-a-time-such-as = { $label }: expected a time such as 2026-10-17T09:30

## page

sign-in-first = sign in first
you-had-been-signed-out = You had been signed out, so nothing was done. What you typed is back in its form.
not-found = Not Found
forbidden = Forbidden
that-did-not-work = That did not work
the-server-cannot-do-this = The server cannot do this now
back-to-home = Back to Home
skip-to-the-content = Skip to the content
this-page-has-stopped-updating = This page has stopped updating: you were signed out, or the server does not answer.
your-account = Your account
sign-out = Sign out
provider-name-label = Provider { $name }: { $label }.
the-gate-is-bypassed-with = The gate is bypassed: with `selector: configuration`, the settings name the version that serves.

## pages/access/login

nobody-can-sign-in-yet = Nobody can sign in yet. Open the set-up link that the server printed when it started.
sign-in = Sign in
that-opens-a-new-tab = That opens a new tab. Come back to this one afterwards.
get-my-form-back = Get my form back
sign-in-with-your-company = Sign in with your company account

## pages/access/resume

you-are-signed-out-and = You are signed out, and this form is too large to be kept. Sign in in another tab, then reload this page to send it again.
you-were-signed-out-and = You were signed out, and nothing was done. Sign in to get your form back.
this-request-has-no-session = this request has no session
you-are-not-signed-in = you are not signed in yet

## pages/access/setup

set-up = Set up
set-up-promptgate = Set up promptgate
the-first-admin = The first admin
create-the-account = Create the account

## pages/admin/account

the-new-password-and-its = the new password and its repetition differ
your-password-is-changed-and = Your password is changed, and you are signed out everywhere else.
your-tokens = Your tokens
change-your-password = Change your password
it-signs-you-out-everywhere = It signs you out everywhere else. Your tokens keep working.
current-password = Current password
new-password = New password
repeat-it = Repeat it
change-the-password = Change the password

## pages/admin/audit

the-keys-are-rotated-back = The keys are rotated. Back the key file up now: an earlier copy cannot read new text.
audit = Audit
every-change-of-a-user = Every change of a user, a grant, a token or a key. An export of the evidence proves each.
the-stored-log-is-not = The stored log is not the one that was signed, so none of this can be trusted.
of = Of
keys-rotated = Keys rotated
generation-generation = generation { $generation }
signed-afterwards = signed afterwards
in-force = In force
replaced = Replaced
waiting = Waiting
from-inline = from{" "}
public-key = Public key
rotate = Rotate
this-adds-a-generation-to = This adds a generation to this node's key file. Every node, and your backup, then needs that file.
yes-rotate = Yes, rotate
keys = Keys
generation = Generation

## pages/admin/frame

users = Users
providers = Providers
webhooks = Webhooks
settings = Settings

## pages/admin/grants

keys-that-start-with = Keys that start with
scopes = Scopes
nothing-was-done-because-the = Nothing was done, because the account of { $name } has changed since you looked.
remove-this-grant = Remove this grant
may-only-ask-for-moves = May only ask for moves here
each-grant-adds-to-the = Each grant adds to the others. To narrow someone, add the narrow one and remove the wide one.
such-as-support-with-commas = Such as support/, with commas between. Empty for all.
where-they-move-ask-and = Where they move, ask and read text. Empty for all.
may-read-users-text = May read users' text
add-the-grant = Add the grant

## pages/admin/providers

no-provider-is-set-up = No provider is set up
name-one-under-providers-in = Name one under `providers` in `promptgate.yaml`, and restart.
where-prompts-are-sent-as = Where prompts are sent, as the settings name them. A test asks for the list of models, and spends no tokens.
missing = Missing
set = Set
test-the-connection = Test the connection
not-in-use = Not in use: { $why }.
protocol = Protocol
address = Address
api-key = API key
label = Label
connected = Connected
reached-but-not-confirmed = Reached, but not confirmed
the-key-was-refused = The key was refused
models-models = Models ({ $models })
verdict-elapsed-ms-ms-detail = { $verdict } ({ $elapsed_ms } ms): { $detail }.

## pages/admin/reference

there-is-no-such-type = there is no such type
a-type-of-the-api = A type of the API.
shape = Shape
every-route-of-this-release = Every route of this release. Send a token as Authorization: Bearer.
the-openapi-document = The OpenAPI document
has-the-same-for-programs = {" "}has the same, for programs.
optional = , optional
in-the-text-optional = {" "}in the { $text }{ $optional }.{" "}
body = Body
otherwise = Otherwise

## pages/admin/schema

or = {" "}or{" "}
list-of = list of{" "}
map-of = map of{" "}
any-json = any JSON
optional-inline = optional
type = Type
one-of = One of:
and-one-of = And one of:
the-fields-of = The fields of{" "}
and = , and:
field = Field
meaning = Meaning

## pages/admin/settings

what-this-node-runs-with = What this node runs with, from its file, variables and flags. Secrets are hidden. A change takes a restart.
particular-to-this-node = Particular to this node
at-their-defaults = At their defaults
not-set = Not set
value = Value

## pages/admin/tokens

days-until-it-expires = Days until it expires
name = Name
registry-scope = Registry scope
expired-or-revoked = Expired or revoked
for-applications-ci-and-the = For applications, CI and the command line. A token acts as its owner, and ends when they are disabled.
your-new-token = Your new token
copy-it-now-it-cannot = Copy it now. It cannot be shown again.
a-service-accounts-token-outlasts = A service account's token outlasts you.
you = You
make-a-token = Make a token
a-runtime-token-calls-prompts = A runtime token calls prompts. A publish token pushes and evaluates them. An admin token does all that its owner can.
what-will-use-it = What will use it.
empty-for-never = Empty for never.
runtime-only-empty-for-any = Runtime only. Empty for any.
up-to-limits = Up to { $limits }
requests-a-minute = Requests a minute
dollars-a-day = Dollars a day
runtime-only-on-each-node = Runtime only, on each node. Empty for no limit.
runtime-only-by-the-prices = Runtime only, by the prices in the settings. Empty for no limit.
runtime-only-keys-with-commas = Runtime only. Keys with commas between, or empty for all.
make-the-token = Make the token

## pages/admin/user

an-account-that-you-add = An account that you add or change cannot be your second person for anything that waits now, or that you do within a day.
any-change-to-an-account = Any change to an account signs its user out everywhere.
this-is-the-last-admin = This is the last admin, who cannot be given another role, disabled or removed. Make someone else an admin first.
access = Access
no-token-is-affected = No token is affected.
n-1-token-is-revoked-for = 1 token is revoked for good, and whatever uses it stops.
tokens-are-revoked-for-good = { $count } tokens are revoked for good, and whatever uses them stops.
make-an-admin = Make an admin
they-may-then-do-everything = They may then do everything.
make-a-releaser = Make a releaser
they-may-then-edit-release = They may then edit, release and roll back, within their grants.
make-an-editor = Make an editor
they-may-then-edit-and = They may then edit and ask for moves, within their grants.
make-an-auditor = Make an auditor
they-may-then-only-read = They may then only read.
they-can-no-longer-sign = They can no longer sign in. { $tokens }
disable = Disable
enable = Enable
they-can-sign-in-again = They can sign in again. Their tokens stay revoked.
remove = Remove
this-cannot-be-undone-and = This cannot be undone, and the name stays taken.
yes-act = Yes, { $act }
change-your-own-on = Change your own on{" "}
your-accounts-page = your account's page
pass-the-new-one-on = Pass the new one on, and ask them to change it. Their tokens keep working.
reset-the-password = Reset the password

## pages/admin/users

an-editor-writes-and-asks = An editor writes and asks, a releaser also moves traffic, an admin may do everything, and an auditor only reads.
accounts = Accounts
add-a-user = Add a user
an-editor-or-a-releaser = An editor or a releaser starts with all prompts, without users' text.{" "}
first-password = First password
add-the-user = Add the user
add-a-service-account = Add a service account
nobody-signs-in-to-it = Nobody signs in to it. Its tokens keep working when the admin who made them leaves. A runtime token needs a releaser.
service = Service
acts-as = Acts as
add-the-service = Add the service

## pages/admin/webhooks

deliveries = Deliveries
what-other-systems-were-told = What other systems were told, and whether it arrived. No message holds a prompt, an input or an answer.
no-webhook-is-set-up = No webhook is set up
name-an-address-under-webhooks = Name an address under `webhooks` in `promptgate.yaml`, and restart.
json-signed = JSON, signed
chat-message-signed = Chat message, signed
chat-message = Chat message
host = Host
format = Format
events = Events
endpoints = Endpoints
endpoint = Endpoint
show = Show
no-deliveries = No deliveries
a-move-a-rollback-or = A move, a rollback or an alarm appears here as it happens.
queued = Queued
delivered = Delivered
retrying = Retrying
given-up = Given up
next-try = Next try{" "}
send-again = Send again
body-and-attempts = Body and attempts

## pages/authoring/answer

tokens-in-out = , { $read } tokens in, { $written } out

## pages/authoring/editor

revision = Revision
mend-the-draft-before-you = mend the draft before you try it
version-name = Version name
a-new-prompt-nothing-changes = A new prompt. Nothing changes for anyone until you release a version.
from-nothing-changes-for-anyone = From { $parent }. Nothing changes for anyone until you release a version.
this-draft-does-not-start = This draft does not start from the newest version, { $newest }, so it lacks what that one changed.
saved-as-you-type = Saved as you type.
not-saved-yet = Not saved yet.
save-and-preview = Save and preview
try-it = Try it
sample-variables = Sample variables
the-preview-and-the-playground = The preview and the playground use them.
text = Text
system-text = System text
put-geode-prompt-cache-boundary = Put __GEODE_PROMPT_CACHE_BOUNDARY__ on a line of its own to end the part that a provider may cache.
user-text = User text
write-a-variable-as-ticket = Write a variable as {"{"}{"{"} ticket {"}"}{"}"}.
model-and-answer = Model and answer
a-provider-from-the-settings = A provider from the settings, a slash, and its id for the model.
yaml-or-json = YAML or JSON.
output-schema = Output schema
a-json-schema-that-answers = A JSON Schema that answers must fit, if any.
budget-tools-and-more = Budget, tools and more
other-settings = Other settings
any-other-key-of-a = Any other key of a prompt file's front matter.
other-sections = Other sections
each-under-a-header-such = Each under a header, such as === SECOND_PASS ===. They follow the user text, so write that here too, under === USER ===, if example turns come before it.
ship-it = Ship it
ship-saves-a-version-runs = Ship saves a version, runs its suite, and starts a guarded canary. A first version goes live at once.
save-the-version = Save the version
discard-the-draft = Discard the draft
its-text-is-deleted-for = Its text is deleted for everyone, and cannot be brought back.
yes-discard-it = Yes, discard it

## pages/authoring/inputs

the-playground-takes-inputs-a = The playground takes { $most } inputs. A suite takes more.
this-package-keeps-hashes-only = this package keeps hashes only
the-suite-has-no-case = the suite has no case { $number }
expected-answer-say-what-a = Expected answer: say what a good answer is

## pages/authoring/playground

saved-as-case-of-the = Saved as case { $number } of the suite{ $instead }.
live-version = Live { $version }
playground-for-key = Playground for { $key }
back-to-the-draft = Back to the draft
input-number = Input { $number }
stop = Stop
add-an-input = Add an input
what-reads-as-json-is = What reads as JSON is sent as JSON, and the rest as text.
each-run-calls-the-model = Each run calls the model. It moves no traffic and is not sealed.
the-live-one = The live one
beside = Beside
compare = Compare
a-case-of-the-suite = A case of the suite
choose-one = Choose one
or-a-sealed-package = Or a sealed package
load-its-input = Load its input
which-input = Which input
expected-answer = Expected answer
save-the-input-as-a = Save the input as a case

## pages/comparison

all-scopes = all scopes
sealed-traffic-in-from-to = Sealed traffic in { $place }, from { $from } to { $to }.
only-the-latest-packages-of = {" "}Only the latest { $count } packages of each version and stage are counted.
the-answers-are-not-shown = The answers are not shown: that takes a grant to read users' text.

## pages/evaluation/list

evaluations = Evaluations
every-run-judged-by-todays = Every run, judged by today's policy.
run-a-suite-from-a = Run a suite from a release's page, or with `promptgate eval KEY VERSION`.
no-evaluations = No evaluations
runs = Runs
against-live = Against live
low-to-high = { $low } to { $high }
version-wins-won-losses-lost = { $version }: { $wins } won, { $losses } lost
done-of-all = {" "}{ $done } of { $all }
interval = Interval

## pages/evaluation/replay

replay-of-on = Replay of { $key } { $base } on { $candidate }
sealed-requests-from-to = Sealed requests from { $from } to { $to }.
the-last-failure = The last failure: { $fault }
it-ended-early = It ended early: { $fault }
answered = Answered
sealed-as-shadows = sealed as shadows
no-input-to-be-had = no input to be had
tried-again-by-the-next = tried again by the next replay
open-the-comparison = Open the comparison

## pages/evaluation/report

cancel = Cancel
of-it-goes-on-if = { $done } of { $all }. It goes on if you leave, or the server restarts.
progress = Progress
started-by-on-suite = Started { $started } by { $actor }, on suite { $suite }.
imported-started-by-actor = Imported { $started } by { $actor }.
evaluation-of-key-version = Evaluation of { $key } { $version }

## pages/evidence/case

the-suite-has-this-case = The suite has this case already.
added-as-case-promptgate-pull = Added as case { $case_count }{ $suite }. `promptgate pull` brings it into the workspace.

## pages/evidence/custody

the-hold-is-placed-and = The hold is placed, and no stored package matches it yet. { $NO_SUCH_ID }
tick-the-box-to-confirm = tick the box to confirm the erasure
no-stored-package-names-this = No stored package names this user. { $NO_SUCH_ID }
packages-erased-erased = Packages erased: { $erased }.
cases-removed-promptgate-pull-removes = {" "}Cases removed: { $cases }; `promptgate pull` removes them from a workspace.
kept-by-a-legal-hold = {" "}Kept by a legal hold: { $held }. They are erased when it is lifted.
holds-erasure-and-access = Holds, erasure and access
what-must-be-kept-what = What must be kept, what was deleted, and who has looked.
search-the-packages = Search the packages

## pages/evidence/list

what-each-model-received-and = What each model received and answered. Every search and read is recorded.
every-request-is-sealed = Every request is sealed.
not-every-request-is-sealed = Not every request is sealed: a new version's first ones, those under a hold, and { $share } of the rest.
a-package-is-kept-for = A package is kept for { $clean } days, or for { $all } unless it was inspected and found clean.
packages-are-kept-until-they = Packages are kept until they are erased.
nothing-is-being-sealed-the = Nothing is being sealed: the setting `evidence.capture-enabled` is off.
the-stored-log-is-not-the = The stored log is not the one that was signed. Export it, and run `promptgate evidence verify`.
of-a-database = of a { $size } database
the-signature-holds = the signature holds
the-signature-fails = the signature fails
stored-now = stored now
disk-use = Disk use
log-entries = Log entries
gaps = Gaps
could-not-be-sealed-a = could not be sealed (a lower bound)
storage = Storage
the-public-key-which-verifies = The public key, which verifies every export
no-evidence-yet = No evidence yet
call-a-released-prompt-at = Call a released prompt at `/v1/chat/completions`, or report a call of your own to `/api/v1/evidence`, and its package appears here.
no-package-matches = No package matches

## pages/evidence/package

this-package-is-not-the = This package is not the one that was sealed. Do not rely on what it says.
evidence-of-title = Evidence of { $title }
export-this-request = Export this request
inspect = Inspect
observed = Observed
replayed = Replayed
hashes-only = Hashes only
held = Held
a-hold-keeps-this-package = A hold keeps this package from retention and erasure.
no-hold-keeps-this-package = No hold keeps this package, so retention or an erasure may delete it.
hold-this-package = Hold this package
all-holds = All holds
legal-hold = Legal hold

## pages/home/attention

failing-calls = Failing calls
quality-on-traffic = Quality on traffic
held-or-stopped-rollouts = Held or stopped rollouts
failed-inspections = Failed inspections
gaps-in-the-evidence = Gaps in the evidence
stopped-on-the-way = Stopped on the way
not-shipped = Not shipped
in-scope = {" "}in { $scope }
live-version-fell = Live version fell
worse-in-shadow = Worse in shadow
by-actor-reason = By { $actor }: { $reason }
unreadable = Unreadable
of-its-packages-of-the = { $packages } of its packages of the last 24 hours.
at-least-packages-could-not = At least { $gaps } packages could not be sealed. The server's log says why.
altered = Altered
the-stored-log-is-not-the-one = The stored log is not the one that was signed.
open-the-evidence = Open the evidence

## pages/home/mod

no-prompts-yet = No prompts yet
write-one-under-prompts-or = Write one under Prompts, or run `promptgate init` and `promptgate ship`.
write-the-first-one = Write the first one
nothing-needs-you = Nothing needs you
no-calls-are-failing-no = No calls are failing, no approval waits, no rollout is held, no live version has fallen, and no inspection failed in the last day.
the-evidence-is-whole = {" "}The evidence is whole.
all-history = All history
latest-changes = Latest changes
what-needs-a-person-now = What needs a person now.

## pages/inspection/dashboard

reads-each-sealed-prompt-and = Reads each sealed prompt, and holds it against its bundle and its variables.
all-packages = All packages
the-inspector-is-off-see = The inspector is off: see the setting `inspection.enabled`.
no-packages-in-this-period = No packages in this period
the-inspector-reads-sealed-packages = The inspector reads sealed packages. Call a released prompt at `/v1/chat/completions`, or choose a longer period.
inspect-this-period-again = Inspect this period again
backlog-backlog = Backlog: { $backlog }
verdicts = Verdicts
packages-by-check = Packages by check
mismatched-title = Mismatched
matched-title = Matched
mismatched = {" "}mismatched
unverifiable-inline = {" "}unverifiable
matched = {" "}matched
packages-by-day = Packages by day

## pages/inspection/list

inspected-packages = Inspected packages
of-the-last-7-days = Of the last 7 days, unless you name a period.
dashboard = Dashboard
try-fewer-filters-or-a = Try fewer filters, or a longer period.
newer = Newer
total-in-all = { $total } in all

## pages/inspection/package

inspection-of-title = Inspection of { $title }
this-differs-from-the-saved = This differs from the saved result. New findings: { $new }. Gone: { $gone }.
no-result-is-saved-yet = No result is saved yet.
by-actor = by { $actor }
the-inspectors-job = the inspector's job
dictionary = , dictionary{" "}
inspect-again-and-save = Inspect again and save
saved-results = Saved results

## pages/prompt/case

someone-has-changed-or-deleted = Someone has changed or deleted this case since you opened it.
the-prompt-needs-a-value = The prompt needs a value for `{ $name }`.
case-is-deleted-versions-must = Case { $number } is deleted. Versions must be evaluated again.
case-is-saved-versions-must = Case { $number } is saved. Versions must be evaluated again.
edit-a-case = Edit a case
delete-the-case = Delete the case
yes-delete-it = Yes, delete it
what-a-good-answer-is = What a good answer is
the-whole-answer-leave-it = The whole answer. Leave it empty if other checks say enough.
such-as-contains-regex-json = Such as contains, regex, json-field or rubric.
family = Family
empty-for-quality = Empty for QUALITY.
once-the-live-version-passes = Once the live version passes it, no candidate may lose it.
save-the-case = Save the case

## pages/prompt/edit

drafts-of-key = Drafts of { $key }
start-a-draft = Start a draft
from-the-version = From the version
start-editing = Start editing
open-the-playground = Open the playground
no-draft-is-open = No draft is open
a-draft-changes-nothing-for = A draft changes nothing for anyone until it is shipped.

## pages/prompt/list

give-one-a-key-above = Give one a key above and start writing, or `promptgate ship` one from a workspace.
no-prompt-matches = No prompt matches
try-a-part-of-its = Try a part of its key.
key-of-a-new-prompt = Key of a new prompt
start-writing = Start writing
write-a-prompt-try-it = Write a prompt, try it, and see what each version has used.
snippets = Snippets
find-a-prompt = Find a prompt
exists-open-it-and-edit = { $prompt_key } exists; open it, and edit a version

## pages/prompt/overview

promptkey-name-a-prompt = promptKey: name a prompt
this-prompt-is-archived-and = This prompt is archived, and its requests are refused.
nothing-is-live-yet = Nothing is live yet
ship-a-version-and-applications = Ship a version, and applications can call this prompt.
nothing-is-on-its-way = Nothing is on its way
edit-the-prompt-and-press = Edit the prompt and press Ship. It is tested, and tried on a few users first.
packages-that-failed-their-inspection = Packages that failed their inspection in the last day: { $count }. Look at them before it goes on.

## pages/prompt/snippets

no-snippets-yet = No snippets yet
write-prompts-snippets-tone-md = Write `prompts/snippets/tone.md`, put `{"{"}% include "snippets/tone.md" %{"}"}` in a prompt, and freeze and push it.
text-that-prompts-share-each = Text that prompts share. Each version keeps the copy that it was frozen with.
only-earlier-versions-use-it = Only earlier versions use it.
live-in = Live in
its-copy = Its copy
this-text = This text
another-text = Another text
not-live = Not live

## pages/prompt/suite

tests-of-key = Tests of { $key }
the-suite-now-has-cases = The suite now has { $case_count } cases.
the-file-replaced-earlier-case = {" "}The file replaced { $removed_cases } earlier case(s) of the same input.
but-none-of-this-files = But none of this file's has { $names }, which { $version } needs.
the-change-waits-for-a = The change waits for a second admin, under Approvals.
the-policy-is-saved = The policy is saved.

## pages/prompt/versions

versions-of-key = Versions of { $key }
on-the-board = On the board

## pages/quality/overview

quality-of-key = Quality of { $key }
real-traffic-in-from-to = Real traffic in { $place }, from { $from } to { $to }.
the-guard-stopped = The guard stopped { $prompt_version }.
declare-monitors-in-the-prompts = Declare `monitors` in the prompt's policy, or have your application post to `/api/v1/scores`.
no-request-was-sampled-or = No request was sampled, or the judge gave no score. The counts are below.
no-scores-in-this-period = No scores in this period
review-pairs = Review pairs
all-scopes-title = All scopes
worst-answers-of = Worst answers of { $prompt_key }{ $version }
up-to-50-worst-first-from = Up to 50, worst first, from { $from } to { $to }.
up-to-50-worst-first = Up to 50, worst first.
no-answer-has-this-score = No answer has this score
choose-another-version-or-period = Choose another version or period.
all-scores = All scores
by-name-title = By { $name }

## pages/quality/review

the-suite-now-has-cases-so = The suite now has { $case_count } cases, so versions must be evaluated again. `promptgate pull` fetches it.
review-prompt-key = Review { $prompt_key }
pairs-wait-the-in-which = { $waiting } pairs wait. The { $differing } in which the versions differ come first.
your-review-is-saved = Your review is saved.
make-that-pair-a-case = Make that pair a case
you-have-skipped-the-rest = You have skipped the rest
start-again = Start again
no-pair-waits = No pair waits
shadows-canaries-and-replays-make = Shadows, canaries and replays make pairs.
scores-and-agreement = Scores and agreement
a-is-better = A is better
b-is-better = B is better
both-are-good = Both are good
neither-is = Neither is
answer-a = Answer A
answer-b = Answer B
skip = Skip

## pages/release/actions

target-choose-a-state = target: choose a state
share-of-traffic-title = Share of traffic
drawn = Drawn
the-gate-blocked-the-move = The gate blocked the move to { $target }. Nothing changed.
the-rollback-was-refused-nothing = The rollback was refused. Nothing changed.
daily-cap-expected-a-whole = Daily cap: expected a whole number such as 200
sample-title = Sample
daily-cap = Daily cap

## pages/release/approvals

has-decided-it-already = {" "}{ $name } has decided it already.
the-review-was-refused = The review was refused.{ $by }
the-traffic-has-moved-and = The traffic has moved, and neither verdict moves it back.
an-approval-takes-effect-at = An approval takes effect at once. Its author withdraws it by rejecting.
moves-waivers-and-policy-changes = Moves, waivers and policy changes wait here for a second person. An emergency acts first, and is reviewed here afterwards.
rollouts-that-need-a-person = Rollouts that need a person
nothing-is-waiting = Nothing is waiting
a-request-or-an-emergency = A request or an emergency appears here as soon as it is made.
requests-closed-lately = Requests closed lately
reviewed-lately = Reviewed lately
no-evaluation-of-this-version = No evaluation of this version counts.
on-traffic = On traffic
open-the-scores = Open the scores
so-far-known = So far { $known }.
no-monitor-compares-it-with = {" "}No monitor compares it with a live version.
emergency-stop-of = Emergency stop of { $stop }
open-the-stopped-version = Open the stopped version
approve = Approve
reject = Reject
a-rejection-needs-a-reason = {" "}A rejection needs a reason.

## pages/release/board

traffic-of-all-prompts = Traffic of all prompts
try-a-part-of-its-key = Try a part of its key, or all scopes.
every-version-of-every-prompt = Every version of every prompt, and what the gate would say to its next step.
key-in-scope = { $key } in { $scope }
archived = Archived
the-settings-serve = The settings serve { $version }
nothing-is-active = Nothing is ACTIVE
open-the-prompt = Open the prompt
next-step = Next step
last-change = Last change
no-failed-call = No failed call
of-calls-failed = { $share } of calls failed
inspector-failed-inspections-failed = Inspector: { $failed_inspections } failed
in-the-last-24-hours = In the last 24 hours
record-only = Record only
the-rest = The rest
copies-only = Copies only
in-the-last-hour = { $count } in the last hour
changed = Changed

## pages/release/detail

all-of-this-prompt = All of this prompt
compare-with-live-live = Compare with live { $live }
serves-here-inherited = Serves here, inherited
history-of-this-version = History of this version
switch = Switch
restore = Restore
its-releases-serve-again-as = Its releases serve again, as they were.
archive = Archive
every-request-for-it-is = Every request for it is refused, in every scope, until it is restored.
the-whole-prompt = { $verb } the whole prompt

## pages/release/history

every-move-applied-or-refused = Every move, applied or refused: who decided, when, and why.
entries = Entries
what-was-live-at = What was live at
nothing-the-prompt-was-archived = Nothing: the prompt was archived.
nothing-title = Nothing.
at-canary = {" "}at { $canary }
live-in-at = Live in { $registry_scope } at { $at }

## pages/release/stop

stop-prompt-key-prompt-version = Stop { $prompt_key } { $prompt_version }
was-itself-stopped-before = { $to } was itself stopped before.
stop-it-now = Stop it now
what-will-change = What will change
there-is-no-usual-version = There is no usual version to go back to. If none is offered here, this version does not serve or is the only one that has; its page can archive the whole prompt.
the-canarys-traffic-goes-back = The canary's traffic ({ $canary }) goes back to { $to }, which stays ACTIVE.
becomes-active-again-and-gets = { $to } becomes ACTIVE again, and gets the traffic of { $from }.
this-holds-in-every-scope = This holds in every scope that has no release of its own.
this-holds-in-alone = This holds in { $registry_scope } alone.
is-deprecated-at-once-also = { $from } is DEPRECATED at once, also for events that are pinned to it.
a-second-admin-reviews-the = A second admin reviews the stop afterwards.

## pages/rollout/detail

rollout-of-rollout = Rollout of { $rollout }
promote-resize-or-roll-back = Promote, resize or roll back
the-guards-move-to-was = The guard's move to { $target } was refused. It keeps trying.
each-requester-whose-first-failure = Each requester, whose first failure alone is evidence
each-conversation-whose-first-failure = Each conversation, whose first failure alone is evidence
new-in-each-arm-and = { $count } new { $samples } in each arm, and { $min_time }
a-person-is-asked-once = A person is asked once a step has held for { $deadline }
by-itself-once-its-failure = By itself, once its failure rate is shown to be within { $margin } points of the live one, and each monitor finds it no worse
a-step-needs = A step needs
ended = Ended
reports-since = Reports since
rules = Rules
latency-limit = Latency limit

## pages/rollout/list

the-guard-watches-each-canary = The guard watches each canary, stops it if it does worse than the live version, and can grow it in steps.
no-rollout-yet = No rollout yet
press-ship-on-a-prompts = Press Ship on a prompt's page, or run `promptgate ship KEY -m TEXT`.
shadows = Shadows
finished = Finished

## routes

this-route-does-not-take = this route does not take that method
