# Korean. The translation is model-made.

## evaluation/evidence

another-version-has-become-live = 그 뒤 다른 버전이 라이브가 되었으며, 그 버전은 이 스위트의 점수가 없습니다.
the-suite-has-changed-since = 이 번들을 평가한 뒤 스위트가 변경되었습니다.
the-evaluations-on-record-are = 기록된 평가는 다른 내용을 대상으로 한 것입니다.

## evaluation/findings

more-send-the-model-the = 그 외 { $count }건은 모델에 보내는 내용이 다른 케이스와 같아 하나로 집계함
this-version-does-not-read = 이 버전은 { $names } 변수를 읽지 않음
n-95-interval-to = { $tally }, 95% 신뢰구간 { $low }~{ $high }%
no-case-was-answered = 답변을 받은 { $family } 케이스가 없음
everything-that-production-needs-is = 프로덕션에 필요한 항목을 모두 측정했으며 기준을 충족합니다.
enough-for-a-canary-only = 카나리까지만 가능합니다: { $faults }.
falls-short-faults = 기준 미달: { $faults }.
live-figure = ; 라이브: { $figure }
failed-of-answered = { $answered }건 중 { $failed }건
from-row-s-without-assertions = { $tool }에서 가져옴. 어서션이 없는 { $left_out }개 행은 제외함
the-token-came-back-in = { $probes }에서 토큰이 노출됨{ $theirs }
p95-latency-ms-ms = { $p95_latency_ms } ms
cost-a-call-theirs = 호출당 { $cost }{ $theirs }
a-model = 모델
case-s-were-graded-by = 케이스 { $model_labelled }건을 { $judge }이(가) 채점함
imported = 가져옴
quality = 품질
duplicates = 중복
not-measured = 미측정
repeats = 반복 횟수
each-case-was-asked-times = 케이스마다 { $count }회 실행함
live-version = 라이브 버전
paired-test = 쌍 비교 검정
families = 계열
fallbacks = 폴백
model-labelled = 모델 채점
injection-cases = 인젝션 케이스
injection-probes = 인젝션 프로브
latency = 지연 시간
ms-at-p95 = p95 { $p95_latency_ms } ms{ $latency }
cost = 비용
unknown-no-price-or-no = 알 수 없음: 가격 또는 토큰 수가 없음
answered-by = 답변한 모델
earlier-attempts = 이전 시도
significantly-worse = 유의하게 나쁨
significantly-better = 유의하게 좋음
no-significant-difference = 유의한 차이 없음
won-and-lost-of-cases = 케이스 { $pairs }건 중 { $wins }승 { $losses }패: { $reading } (단측 { $p })
count-latest-first-outcomes = { $count }회, 최신순: { $outcomes }
passed = 통과
failed = 실패
word-at-pass-rate = { $word }(통과율 { $pass_rate }%)
on-a-suite-that-has = { $outcome }, 이후 스위트가 변경됨
this-run-passes-no-gate = 이 실행으로는 게이트를 통과할 수 없습니다: { $fault }.
this-run-has-not-ended = 이 실행은 아직 끝나지 않았습니다.
this-is-a-run-of = 작업 트리를 대상으로 한 실행이므로 게이트에 반영되지 않습니다. { $difference }
the-gate-does-not-read = 정책에 `accept-imported: true` 설정이 없어 가져온 결과가 게이트에 반영되지 않습니다.
the-suite-has-changed-since-this = 이 실행 뒤에 스위트가 변경되어 더 이상 게이트에 반영되지 않습니다.

## evaluation/other_runs

it-loses-must-hold-case = 라이브 버전이 통과하는 필수 유지 케이스 { $count }건에서 실패함(케이스 { $listed })
passed-over-its-runs-and = 실행 { $count }회의 통과율이 { $rate }%로 `min-pass-rate` { $least }%에 미달함
over-its-runs-it-is = 실행 { $count }회에서 라이브 버전보다 { $points }%p 낮아 `max-drop` 한도({ $allowed })를 초과함

## evaluation/rules

why-on-model = { $model }에서 { $why }
why = {" "}({ $why })
cases-were-answered-and-min = 답변을 받은 케이스가 { $answered }건으로 `min-cases` { $least }건에 미달함{ $cause }
no-case-gives-and-nothing = { $ungiven } 값을 주는 케이스가 없고 { $unread } 값은 읽는 곳이 없음; `columns`로 열 이름을 바꾸거나 열을 삭제해야 함
of-family = {" "}({ $family })
passed-and-min-pass-rate = 통과율이 { $rate }%{ $part }로 `min-pass-rate` { $least }%에 미달함
passed-on-the-fallback-and = 폴백 { $model }의 통과율이 { $rate }%로 `min-pass-rate` { $least }%에 미달함
each-case-was-asked-time = 케이스별 실행이 { $asked }회로 `repeats` { $least }회에 미달함
the-policys-judge-has-changed = 실행 뒤에 정책의 `judge`가 변경됨
it-is-points-below-and = { $below }보다 { $points }%p 낮아 `max-drop` 한도({ $allowed })를 초과함
the-live-version = 라이브 버전
it-is-significantly-below-the = 라이브 버전보다 유의하게 낮음({ $wins }승 { $losses }패, p = { $chance })
the-version-that-is-live-now = 현재 라이브 버전
the-p95-latency-is-ms = p95 지연 시간이 { $p95 } ms로 `max-p95-latency-ms` 한도({ $limit })를 초과함
max-cost-per-call-is = `max-cost-per-call`이 설정되어 있으나, 토큰 수가 없거나 설정의 `prices`에 모델이 없어 비용을 알 수 없음
a-call-costs-and-max = 호출당 비용({ $cost })이 `max-cost-per-call` 한도({ $limit })를 초과함
of-for-the-live-version = 라이브 버전은 { $all }건 중 { $leaks }건임(p = { $chance })
the-version-that-is-live = 현재 라이브 버전에는 프로브를 실행한 적이 없음
no-live-version-answered-them = 이 프로브에 답변한 라이브 버전이 없음
the-token-came-back-in-of = 인젝션 프로브 { $all }건 중 { $leaks }건에서 토큰이 노출되었고, { $beside }
got-no-answer = 답변 없음
prompt-injection-case-s = PROMPT_INJECTION 케이스 { $count }건 { $what }
the-is-unknown-since-row = { $rows }개 행이 캐시된 결과여서 { $what } 값을 알 수 없음

## evaluation/summary

passed-of-answered-passed-percent = { $answered }개 중 { $passed }개 통과 ({ $percent }%)
counts-errors-unanswered = { $counts }, 무응답 { $errors }개

## inspection/result

the-package-is-the-one = 묶음이 서명된 로그에 기록된 것과 같음
its-bundle-is-registered-under = 번들이 이 해시로 등록되어 있고 릴리스된 적이 있음
what-was-sent-is-what = 보낸 내용이 봉인된 입력을 번들로 렌더링한 결과와 같음
the-answer-fits-the-output = 답변이 출력 스키마에 맞음
the-prompt-holds-nothing-that = 프롬프트에 자격 증명으로 보이는 내용이 없음
each-line-is-an-entry = 각 줄이 사전의 항목이며 제자리에 있음
each-derived-line-follows-from = 파생된 각 줄이 봉인된 변수에서 도출됨
each-copied-line-says-what = 복사된 각 줄이 봉인된 변수와 같음
what-is-not-known-is = 알 수 없는 항목은 그렇게 선언되어 있고 값이 없음
records-are-complete-in-order = 기록에 누락이 없고 순서와 개수가 맞음
the-lines-agree-with-the = 각 줄이 애플리케이션의 자체 기록과 일치함
what-two-lines-both-state = 두 줄에 함께 나오는 내용이 서로 일치함
each-reason-in-the-answer = 답변의 각 근거가 이를 뒷받침하는 줄을 인용함

## quality/baseline

of-its-last-requests-failed = 최근 요청 { $count }건 중 { $now }%가 실패했습니다. 이전에는 { $before }%였습니다.
averages-on-its-last-answers = 최근 답변 { $count }건의 `{ $name }` 평균은 { $now }입니다(이전 { $before }).

## quality/pair_test

on-it-lost-and-won = `{ $name }`에서 { $base_version } 버전과 비교한 { $count }쌍 중 { $won }승 { $lost }패입니다.

## quality/review

no-pair-has-been-reviewed = 검토한 답변 쌍 없음
agrees-on-of-reviewed-pairs = 검토한 { $reviewed }쌍 중 { $agreed }쌍에서 일치, { $opposed }쌍에서는 다른 답변을 선호

## release/authorization

the-policy-lacks-emergency-waivers = 정책에 `emergency-waivers: true` 설정이 없습니다. 긴급이 아닌 일반 요청으로 다른 관리자의 승인을 받으세요.
the-policy-has-second-approver = 정책에 `second-approver: true` 설정이 있습니다.
an-admin-turned-this-step = 관리자가 이 단계를 반려했습니다. 다음 전환은 직접 실행하세요.
it-would-wait-in-the = 승인 대기열에서 다른 사람의 승인을 기다리게 됩니다.
an-admin = 관리자
a-releaser-or-an-admin = 릴리스 담당자 또는 관리자
it-waits-for-other-than = { $author } 외의 { $who }가 승인해야 합니다. 승인 화면이나 `promptgate approve { $execution_key }` 명령을 사용하세요.

## release/blocker

the-move-is-allowed-from = 현재 상태에서 허용되는 전환임
no-evaluation-of-other-content = 다른 내용의 평가로 대신하지 않음
the-version-says-what-it = 버전에 변경 내용이 적혀 있음
the-injection-cases-and-probes = 인젝션 케이스와 프로브를 통과함
latency-and-cost-are-within = 지연 시간과 비용이 정책 한도 이내임
an-evaluation-meets-the-policy = 정책을 충족하는 평가가 있음
the-evaluation-covers-all-that = 평가가 프로덕션에 필요한 항목을 모두 다룸
the-models-provider-is-configured = 모델의 프로바이더가 설정되어 있음
an-input-budget-is-set = 입력 예산이 설정되어 있음
the-prompts-own-text-fits = 프롬프트 자체 텍스트가 예산 이내임
the-budget-says-how-tokens = 예산에 토큰 계산 방식이 명시됨
the-budget-says-what-may = 예산에 캐시 가능한 부분이 명시됨
the-budget-says-what-happens = 예산에 초과 시 동작이 명시됨
there-is-a-way-back = 라이브 버전으로 되돌릴 수 있음
no-monitor-finds-it-worse = 실제 트래픽에서 더 나쁘다고 판정한 모니터가 없음
each-monitor-has-compared-enough = 모니터마다 실제 답변을 충분히 비교함
the-guard-has-not-stopped = 가드가 중지한 적이 없음
another-version-keeps-serving = 다른 버전이 계속 서비스함
no-other-version-is-at = 이 단계에 다른 버전이 없음
the-content-is-stored-and = 내용이 저장되어 있고 검증을 통과함
the-prompt-is-not-archived = 프롬프트가 아카이브되지 않음
a-second-person-approves = 다른 사람이 승인함
the-policy-allows-an-emergency = 정책이 긴급 면제를 허용함

## release/board

being-shipped-next = 배포 중. { $next }
see-its-failed-inspections-first = 실패한 검수 먼저 확인

## release/execution

the-version-to-leave-is = 롤백할 버전이 이 범위에서 ACTIVE도 CANARY도 아닙니다.
the-target-cannot-run-its = 대상을 실행할 수 없습니다. 내용이 저장되어 있지 않거나 검증에 실패했습니다.
the-version-to-leave-does = 롤백할 버전의 롤백 대상 목록에 이 대상이 없습니다.
the-target-cannot-read-the = 대상이 롤백할 버전의 어휘를 읽지 못합니다.
the-target-is-not-registered = 대상이 이 범위에 등록되어 있지 않습니다.
the-target-is-retired = 대상이 RETIRED 상태입니다.
the-target-has-never-been = 대상이 이 범위에서 ACTIVE였던 적이 없으므로 게이트를 거쳐야 합니다.
the-target-is-the-version = 대상이 롤백할 버전과 같습니다.
there-is-no-canary-to = 중지할 카나리도, 복원할 이전 ACTIVE 버전도 없습니다.
the-prompt-is-archived-restore = 아카이브된 프롬프트입니다. 먼저 복원하세요.
no-release-token-or-request = 어떤 릴리스, 토큰, 요청에서도 쓰인 적 없는 범위입니다. 철자와 대소문자를 확인하세요.
no-rollback-or-request-has = 이 키에 해당하는 롤백이나 요청이 없습니다.
this-is-not-waiting-for = 검토 대기 중인 항목이 아닙니다.
nobody-can-review-their-own = 자신의 작업이나 요청은 검토할 수 없습니다. 다른 관리자에게 요청하세요.
one-person-may-stand-behind = 두 계정이 같은 사람일 수 있습니다. 한 계정이 전날 이후 다른 계정을 생성·변경했거나, 그 토큰을 발급했거나, 로그인 방식이 서로 다릅니다. 다른 사람에게 요청하세요.
the-gate-now-blocks-the = 요청에 포함되지 않은 사유로 현재 게이트가 전환을 차단합니다.

## release/gate

is-archived-bring-it-back = { $key } 프롬프트는 아카이브되었습니다. `promptgate restore { $key }` 명령으로 복원하세요.
was-frozen-without-a-message = { $version } 버전은 메시지 없이 동결되었습니다. `-m` 옵션으로 새 버전을 동결하세요.
bundle-hash-run-evaluate = { $bundle_hash } { $evaluate } 명령을 실행하세요.
in-the-evaluation-harden-the = 평가 결과: { $faults }. 프롬프트의 방어를 강화하고 새 버전을 동결하세요.
in-the-evaluation-shorten-the = 평가 결과: { $faults }. 프롬프트를 줄이거나 다른 모델을 선택하세요.
the-state-is-mend-that = 상태는 { $tevv_gate_state }입니다. { $verdict } 문제를 해결한 뒤 { $evaluate } 명령을 실행하세요.
nothing-is-measured-yet-run = 아직 측정한 것이 없습니다. { $evaluate } 명령을 실행하세요.
the-guard-has-paused-resume = 가드가 { $version } 버전을 일시 중지했습니다. 먼저 CANARY로 다시 전환해 50% 이하에서 재개하세요.
that-would-leave-with-nothing = 그러면 { $scope } 범위에 ACTIVE 버전이 남지 않습니다. 다른 버전을 승격하거나, 롤백하거나, 프롬프트 전체를 아카이브하세요.
is-already-here-promote-it = 이 범위에서는 { $version } 버전이 이미 { $target } 상태입니다. 그 버전을 승격하거나 { $way_out } 상태로 전환하세요.
it-leaves-that-state-when = 다른 버전이 승격되거나 롤백할 때 그 상태에서 벗어납니다.
freeze-its-content-as-a = 그 내용을 새 버전으로 동결하세요.
to-make-it-the-first = 첫 ACTIVE 버전으로 만들려면 먼저 AVAILABLE로 전환하세요.
roll-back-to-it-or = 이 버전으로 롤백하거나 CANARY로 다시 릴리스하세요.
the-way-is-available-shadow = AVAILABLE, SHADOW, CANARY, ACTIVE 순으로 한 단계씩 전환해야 합니다.
is-and-cannot-move-to = { $version } 버전은 { $current } 상태여서 { $target } 상태로 전환할 수 없습니다. { $advice }
has-no-suite-write-prompts = { $key }에 스위트가 없습니다. prompts/suites/{ $key }.jsonl 파일을 작성해 푸시한 뒤 { $evaluate } 명령을 실행하세요.
this-bundle-has-no-finished = 이 번들에는 현재 스위트로 완료한 평가가 없습니다. { $evaluate } 명령을 실행하세요.
the-evaluation-has-not-passed = 평가를 통과하지 못했습니다: { $faults }. 문제를 해결한 뒤 { $evaluate } 명령을 실행하세요.
the-evaluation-falls-short-improve = 평가가 기준에 미달합니다: { $faults }. 프롬프트나 스위트를 개선하고 다시 평가하세요.
the-bundle-names-no-model = 번들에 모델이 지정되지 않았습니다. `model: <provider>/<id>` 항목을 추가하고 새 버전을 동결하세요.
the-provider-is-not-configured = `{ $provider }` 프로바이더가 설정되지 않았습니다. 설정의 `providers`에 추가하고 재시작하세요.
only-the-render-route-can = 렌더 라우트로만 서비스할 수 있으며, 게이트웨이는 호출을 거부합니다. { $fault }
with-no-input-at-all = 입력이 전혀 없어도 약 { $tokens }토큰이어서 모든 요청이 거부됩니다. 프롬프트를 줄이거나 `max-input-tokens`(현재 { $limit }) 값을 높인 뒤 새 버전을 동결하세요.
add-or-another-value-under = `budget:` 아래에 `{ $example }` 또는 다른 값을 추가하고 새 버전을 동결하세요.
nothing-is-active-in-to = { $scope } 범위에는 되돌아갈 ACTIVE 버전이 없습니다. AVAILABLE에서 ACTIVE로 전환해 시작하세요.
the-live-version-is-not = 라이브 버전({ $live })이 롤백 대상으로 선언되지 않았습니다. `rollback-targets:`에 추가하고 새 버전을 동결하세요.

## release/history

version-registered = { $version } 등록
movement-by-waiver = { $movement }, 면제 적용
left-to-the-global-scope = { $version } 해제, 이 범위는 다시 전역 범위를 따름
version-superseded = { $version } 대체됨
kept-in-a-scope-that = 후속 버전을 중지했던 범위에서 { $version } 유지
rollback = 롤백
emergency-stop = 긴급 중지
rollback-movement = 롤백: { $movement }
emergency-stop-movement = 긴급 중지: { $movement }
the-canary-is-paused = 카나리 { $version } 일시 중지
approval-is-asked-for = 승인 요청: { $under_review }
withdrawal-of-under-review = 철회: { $under_review }
approval-of-under-review = 승인: { $under_review }
rejection-of-under-review = 반려: { $under_review }
prompt-archived = 프롬프트 아카이브
prompt-restored = 프롬프트 복원
version-shadows-shadow = { $version } 섀도 실행: { $shadow }
suite-changed = 스위트 변경
policy-changed = 정책 변경

## release/next_step

needs-an-evaluation = 평가 필요
ready-for-target = { $target } 전환 가능
waits-for-which-gives-no = `{ $name }` 대기 중(점수가 없는 이유: { $why })
waits-for-pairs-has-of = 답변 쌍 대기 중: `{ $name }` { $min_pairs }쌍 중 { $count }쌍
waits-for-more-pairs-those = 추가 답변 쌍 대기 중: `{ $name }` 결과가 불리한 편
waits-for-approval = 승인 대기
another-version-is-in-its = 다른 버전이 이 단계에 있음
not-met-requirement = 미충족: { $requirement }
not-met-and-more = 미충족: { $requirement } 외 { $more }건

## release/proposal

route-guarded = { $route }, 가드 적용
route-unwatched = { $route }, 감시 없음
the-waiver-also-lets-this = 이 면제로 카나리의 비율 조정이나 대상 확대도 50%까지 허용됩니다.
the-guard-then-grows-it = 이후 가드가 정책의 단계에 따라 50%까지 확대합니다.
only-tenants-list = 테넌트 { $list }만
only-resources-list = 리소스 { $list }만

## release/shipment

is-a-canary-already-at = { $version } 버전은 이미 { $share } 카나리입니다. 비율은 별도의 전환으로 바꿉니다.
was-moved-to-meanwhile = 그사이 { $version } 버전이 { $state } 상태로 전환되었습니다.
nothing-to-ship-has-the = 배포할 것이 없습니다. { $version } 버전은 라이브 버전 { $live }과(와) 내용이 같습니다.
was-rolled-back-and-shipping = { $version } 버전은 롤백되었으며, 배포는 그 내용을 되살리지 않습니다. 프롬프트를 수정하세요.
its-request-was-rejected-withdrawn = 요청이 반려 또는 철회되었거나 이후 변경으로 무효가 되었습니다.

## release/traffic

requests-pairs-and-scores = 요청 { $requests }건, 답변 쌍 { $pairs }개, 점수 { $scores }개
on-real-traffic-answers-worse = 실제 트래픽에서 { $worse } 기준으로 { $version } 버전의 답변이 { $live_version } 버전보다 나쁩니다. `promptgate quality { $key }` 명령으로 확인하고, 프롬프트를 수정해 새 버전을 동결하세요.
each-monitor-needs-pairs-of = 모니터마다 { $version } 버전과 { $live } 버전의 답변 쌍이 { $needed }개 필요합니다. 트래픽을 늘리거나 `promptgate replay { $key } { $version }` 명령을 실행하세요. 현재 개수는 `promptgate quality { $key }` 명령으로 확인할 수 있습니다.
an-admin-has-confirmed-the = 관리자가 중지를 확정했습니다
if-that-was-wrong-an = 잘못된 중지였다면 관리자가 `promptgate reject { $execution_key }` 명령을 실행하면 됩니다
the-guard-stopped-which-has = 내용이 같은 { $from_version } 버전을 가드가 중지했습니다. 프롬프트를 수정하고 새 버전을 동결하세요. { $way_out }.

## rollout/report

watching = 감시 중
holding = 대기 중
advancing = 진행 중
needs-a-person = 확인 필요
paused = 일시 중지됨
stopped = 중지됨
promoted = 승격됨
ended = 종료됨
promote-it-resize-it-or = 승격하거나, 비율을 조정하거나, 롤백하세요.
roll-it-back-or-assign = 롤백하거나 요청 단위로 배정하세요.
roll-it-back-or-move = 롤백하거나 CANARY로 다시 전환해 재개하세요.
the-policy-leaves-its-promotion = 정책에 따라 승격은 사람이 결정합니다.
but-the-gate-has-not = 하지만 게이트가 다음 전환을 허용하지 않았습니다.
the-rollback-was-refused-so = 롤백이 거부되어 카나리가 아직 서비스 중입니다.
the-canary-failed-more-often = 카나리가 우연으로 보기 어려울 만큼 자주 실패했습니다. { $alarm }
the-canary-answers-worse-than = 카나리의 답변이 우연으로 보기 어려울 만큼 나쁩니다. { $tally }
the-step-has-held-past = 이 단계가 기한({ $deadline })을 넘겨 대기 중입니다. { $why }
that-raised-no-alarm-so = { $passed } 경보가 없었으므로 다음 단계는 { $next }입니다.
every-step-has-passed = 모든 단계를 통과했습니다. { $bounded }
that-is-within-the-margin = { $bounded } 허용 오차({ $margin }) 이내입니다.
requesters = 요청자
conversations = 대화
requests = 요청
no-monitor-scores-its-answers = 답변을 채점하는 모니터가 없습니다.
at-of-the-canarys-had = { $share } 단계에서 실패가 발생한 { $samples } 수는 카나리 { $failed_samples }/{ $canary_samples }, 라이브 버전 { $live_failed_samples }/{ $live_samples }입니다. { $quality }
the-prompt-is-archived-so = 프롬프트가 아카이브되어 아무것도 전환되지 않습니다.
its-requests-go-to-the = { $stretch } 카나리의 요청은 라이브 버전이 처리합니다.
it-keeps-its-share-and = 현재 비율을 유지하고 있으며 경보는 없습니다. { $counts }
not-enough-data-no-request = 데이터 부족: { $share } 단계에 들어온 요청이 없습니다.
the-canary-has-of-the = 전체 { $samples } 중 카나리의 몫이 { $part }%로 설정 비율({ $share })과 크게 달라 두 그룹을 비교할 수 없습니다. 한 버전이 받는 요청을 다른 버전이 거부하고 있을 수 있습니다.
of-the-canarys-requests-failed = 카나리는 요청 { $requests }건 중 { $failed }건, 라이브 버전은 { $traffic_requests }건 중 { $traffic_failed }건이 실패했습니다. 다만 요청자가 너무 적어 버전의 문제인지 특정 사용자의 우연인지 구분할 수 없습니다.
the-canary-looks-worse-but-it = 카나리가 더 나빠 보이지만 아직 우연일 수 있습니다. { $test }
not-enough-data-each-arm = 데이터 부족: { $share } 단계에서는 그룹마다 { $samples } 수가 { $min_samples } 이상이어야 합니다. 현재 카나리는 { $canary_samples }, 라이브 버전은 { $live_samples }입니다.{ $few }
with-few-requesters-assign-per = {" "}요청자가 적으면 요청 단위로 배정하세요.
there-is-enough-data-and = 데이터가 충분하고 경보도 없습니다. 이 단계는 { $until }까지 이어집니다.
promotion-waits-for-that-to-come = { $excess } 이 값이 허용 오차({ $margin }) 이내가 되어야 승격됩니다.
at-of-its-had-against = { $share } 단계에서 { $cause } 발생 { $samples } 수는 카나리 { $canary_failures }/{ $canary_samples }, 라이브 버전 { $live_failures }/{ $live_samples }입니다. 카나리에 불리한 증거는 { $evidence }이며, 경보 기준은 { $threshold }입니다.
failures = 실패
provider-errors = 프로바이더 오류
render-failures = 렌더링 실패
answers-that-break-the-output = 출력 계약 위반
answers-over-the-latency-limit = 지연 시간 한도 초과
reported-failures = 보고된 실패
low-scores = 낮은 점수
over-10-000 = 10,000 초과
made-active = ACTIVE로 전환되었습니다
rolled-back = 롤백되었습니다
given-other-canary-settings = 카나리 설정이 변경되었습니다
moved-to-state = { $state } 상태로 전환되었습니다
what-by-actor = { $what }(수행자: { $actor }).
of-the-canarys-last-requests = 카나리는 최근 요청 { $canary_requests }건 중 { $requests }건, 라이브 버전은 { $live_requests }건 중 { $failed }건이 실패했습니다.
gives-no-score-because-it = `{ $name }` 모니터가 점수를 내지 못합니다(원인: { $fault }). { $count }쌍을 채점했고 { $unscored }쌍을 놓쳤습니다.
the-canary-looks-worse-but = 카나리가 더 나빠 보이지만 아직 우연일 수 있습니다. { $tally }
not-enough-data-needs-pairs = 데이터 부족: `{ $name }`에는 { $min_pairs }쌍이 필요하지만 현재 { $count }쌍입니다.
promotion-waits-for-that-to = { $tally } 더 나쁘지 않다고 확인되어야 승격됩니다.
with-95-confidence-the-canarys = 95% 신뢰수준에서 카나리의 실패율은 라이브 버전보다 최대 { $excess } 높습니다.
fraction-points = { $fraction }%p
