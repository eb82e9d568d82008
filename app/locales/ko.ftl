# Korean. The translation is model-made.

## cards/account

command-line-set-up-or = 명령줄, 초기 설정 또는 SSO
password = 비밀번호
single-sign-on = SSO
service-account = 서비스 계정
active = 활성
disabled = 비활성
removed = 삭제됨
never = 없음
at-least-15-characters-a = 15자 이상이어야 합니다. 단어 몇 개를 이어 쓰면 좋습니다.
grants = 권한
account = 계정
user-name = 사용자 이름
kind = 종류
role = 역할
status = 상태
created = 생성
last-sign-in = 마지막 로그인
made-an-admin = 관리자로 지정됨
made-an-auditor = 감사자로 지정됨
made-an-editor = 편집자로 지정됨
made-a-releaser = 릴리스 담당자로 지정됨
grants-changed = 권한 변경됨
role-withdrawn = 역할 회수됨
token-made = 토큰 발급됨
token-revoked = 토큰 폐기됨
enabled = 활성화됨
password-changed = 비밀번호 변경됨
password-reset = 비밀번호 재설정됨
by = 수행자
when = 일시
changes = 변경 내역
what = 내용
none-they-are-made-under = 없습니다. 관리자 > 토큰에서 발급할 수 있습니다.
token = 토큰
owner = 소유자
last-used = 마지막 사용
ends = 만료
action = 작업
only = 한정:{" "}
unnamed = 이름 없음
expired = 만료됨
revoked = 폐기됨
revoke = 폐기
yes-revoke = 예, 폐기
made = , 발급{" "}

## cards/cases

previous = 이전
next = 다음
all = 전체
flipped = 결과 바뀜
missed = 미통과
probes = 프로브
prompt-version-live = { $prompt_version } (라이브)
there-are-none = 없습니다.
case = 케이스
input = 입력
cases-total = 케이스 ({ $total })
won = 승
lost = 패
the-fallback-model = 폴백 { $model }
probe = 프로브
from-traffic = 트래픽에서 수집
must-hold = 필수 유지
pass = 통과
fail = 실패
error = 오류
passes-of-count-pass = { $count }회 중 { $passes }회 통과
model-labelled = 모델 채점
in-place-of-the-earlier = (입력이 같은 이전 케이스 대체)

## cards/comparison/changes

nothing-the-two-versions-have = 없습니다. 두 버전의 해시가 같습니다.
what-changed = 변경 내용
changed-elements-as-they-are = 변경된 요소(해시되는 형태)
removed-inline = 삭제됨
added = 추가됨
the-hashes-differ-and-the = 해시는 다르지만 내용에서 더 보여 줄 차이는 없습니다.

## cards/comparison/traffic

share-of-compared-comparable = 비교 가능한 { $compared }쌍 중 { $share }
elements-changed = 변경된 요소
of-elements = 전체 { $elements }개 중
shadow-runs = 섀도 실행
of-the-candidate = 후보 버전
paired = 답변 쌍
with-the-bases-answer = 기준 버전의 답변과 짝을 이룸
disagreements = 판정 불일치
not-comparable = 비교 불가
a-side-has-no-decision = 한쪽에 판정 없음
summary = 요약
inspector-failed-failed = 검수기: { $failed }건 실패
all-others = 그 외
outcomes-by-stage = 단계별 결과
packages = 묶음
latency = 지연 시간
ms = {" "}ms
tokens-in = 입력 토큰
tokens-out = 출력 토큰
version = 버전
mean-latency-and-tokens = 평균 지연 시간과 토큰
replay-the-period-or-let = 이 기간을 리플레이하거나, { $base } 버전이 라이브인 동안 { $candidate } 버전을 섀도로 실행하세요.
has-no-sealed-decision-on = { $candidate } 버전이 섀도로 실행한 요청에 대해 { $base } 버전의 봉인된 판정이 없습니다.
pairs = 답변 쌍
no-pairs-in-this-period = 이 기간에 답변 쌍이 없습니다
of-disagreements-first = { $paired }쌍 중 { $pairs }쌍, 불일치 우선
no-pair-has-a-decision = 양쪽 모두 판정이 있는 답변 쌍이 없습니다. 호출이 실패했거나, 답변이 `decision`에 지정한 필드를 가진 순수 JSON이 아닙니다.
result = 결과
base = 기준
candidate = 후보
answers-the-requests-that-decided = 이 기간에 { $base } 버전이 판정한 요청에 { $candidate } 버전이 최신순으로 답변합니다. 요청마다 모델을 한 번 호출합니다.
replay = 리플레이
replay-this-period = 이 기간 리플레이
at-most = 최대

## cards/drafts

edit-as-a-draft-version = 초안으로 편집: { $version }
edit-as-a-draft = 초안으로 편집
a-blank-page = 빈 페이지
draft-of-prompt-key = { $prompt_key } 초안
started-from = 시작 버전
edited = 편집
by-name = 수행자 { $name }
drafts = 초안
draft = 초안

## cards/evaluation

not-evaluated = 미평가
as-the-live-version = 라이브 버전으로서 { $rate }%
passed = 통과
canary-only = 카나리만 가능
failed = 실패
imported = 가져옴
verdict-at-rate = { $verdict } ({ $rate }%)
running = 실행 중
incomplete = 불완전
cancelled = 취소됨
suite-changed = 스위트 변경됨
not-counted = 미반영
verdict = 판정
this-bundle-has-no-finished = 이 번들에는 현재 스위트로 완료한 평가가 없습니다.
run-of = 실행:{" "}
all-runs = 전체 실행
run-the-suite = 스위트 실행
repeats = 반복 횟수
evaluation = 평가

## cards/evidence/acts

newest = 최신
older = 이전 항목
nothing-is-recorded-yet = 아직 기록이 없습니다
searches-reads-exports-holds-and = 검색, 열람, 내보내기, 법적 보존, 삭제 기록이 여기에 표시됩니다.
act = 작업
who = 수행자
about = 대상
log-entry = 로그 항목
recorded-acts = 작업 기록
read = 열람
search = 검색
comparison = 비교
export = 내보내기
hold-placed = 보존 설정
hold-lifted = 보존 해제
erasure = 파기
retention = 보관 만료
count-packages = 묶음 { $count }개
the-server = 서버

## cards/evidence/exchange

exact-bytes = 원본 바이트
the-streams-events-without-its = 스트림의 이벤트(주석과 스트림 자체의 줄바꿈 제외)
as-text-with-our-key = 텍스트 형태(서버의 키는 숨기고 UTF-8이 아닌 바이트는 �로 표시)
nothing-kept-no-answer-one = 보관된 내용 없음: 답변이 없거나, UTF-8이 아니거나, 너무 길거나, 서버의 키가 거부됨
as-the-application-reported-it = 애플리케이션이 보고한 그대로
the-answer-has-no-text = 답변에 텍스트가 없습니다.
parameters = 파라미터
variables-and-other-input = 변수와 기타 입력
the-models-first-answer-was = 모델의 첫 답변이 최소 대응에 못 미쳐 다시 요청했습니다.{" "}
above-is-what-the-application = 위 내용은 애플리케이션이 최종적으로 받은 답변이고, 원본 바이트는 첫 답변입니다.
the-retrys-request = 재시도 요청
the-retrys-answer = 재시도 답변
prompt-as-sent = 전송된 프롬프트
answer = 답변
prompt-and-answer = 프롬프트와 답변
this-prompt-keeps-no-text = 이 프롬프트는 텍스트를 보관하지 않습니다. 원본 바이트가 있으면 그 SHA-256을 이 값과 대조할 수 있습니다.
request = 요청
download-the-part = { $part } 다운로드
no-role = 역할 없음

## cards/evidence/facts

ms-ms = { $ms } ms
first-chunk-in = 첫 청크까지 { $ms }
from-the-cache = 캐시에서 { $tokens }
input-tokens = 입력 토큰
output-tokens = 출력 토큰
providers-status = 프로바이더 상태 코드
figures = 수치
promptgate-which-made-the-call = promptgate(직접 호출함)
the-application-which-says-that = 애플리케이션(호출했다고 보고함)
correlation = 상관 ID
event = 이벤트
user = 사용자
tenant = 테넌트
session = 세션
resource = 자원
resource-id = 자원 ID
decision = 판정
witness = 기록 주체
scope = 범위
masked = 마스킹됨
in-the-the-package-keeps = 적용 위치: { $parts }. 묶음에는 각 원본의 솔트 적용 해시가 보관됩니다.
minimum-action = 최소 대응
open-the-release = 릴리스 열기
error-status-after-latency-ms = { $latency_ms } ms 후 { $error }{ $status }
tried-before = 이전 시도
bundle = 번들
hash = 해시
state-then = 당시 상태
model = 모델
change = 변경
approval = 승인
open-the-shadow = 섀도 열기
open-the-live-decision = 라이브 판정 열기
pair = 답변 쌍
compare-the-versions = 버전 비교
nobody-has-opened-it-before = 이전에 열람한 사람이 없습니다. 이번 열람은 기록됩니다.
read-by = 열람자
in-an-export-that-may = 이 묶음이 포함되었을 수 있는 내보내기: { $subject }
earlier = 이전 기록
make-it-a-test = 테스트로 만들기
the-input-is-copied-into = 입력이 스위트에 복사되어 해당 사용자의 데이터를 파기할 때까지 남습니다. 이후 버전을 다시 평가해야 하며, 라이브 버전이 이 케이스를 통과하면 다른 버전도 반드시 통과해야 합니다.
expected-decision = 기대 판정
leave-it-empty-if-this = 이 판정이 옳았다면 비워 두세요.
add-to-the-suite = 스위트에 추가

## cards/evidence/filter

prompt = 프롬프트
stage = 단계
from = 시작
to = 종료
clear = 초기화
request-correlation-or-package-id = 요청 ID, 상관 ID 또는 묶음 ID

## cards/evidence/holds

reason = 사유
none-is-in-force-so = 적용 중인 법적 보존이 없어 모든 묶음이 보관 만료와 파기의 대상입니다.
legal-holds = 법적 보존
keeps = 보존 대상
placed = 설정
why = 사유
lift = 해제
prompt-key = 프롬프트 { $key }
user-id = 사용자 { $id }
tenant-id = 테넌트 { $id }
why-it-ends = 해제 사유
place-a-hold = 법적 보존 설정
it-keeps-the-packages-that = 입력한 조건에 모두 맞는 묶음을 보존하고, 해당하는 요청은 모두 봉인합니다.
any = 전체
place-the-hold = 보존 설정
erase-a-users-packages = 사용자의 묶음 파기
cases-made-of-them-go = 그 묶음으로 만든 케이스도 파기되며, 보존 중인 묶음은 보존이 해제될 때 파기됩니다. 사유는 영구히 기록되므로 개인을 특정하는 내용은 쓰지 마세요.
i-know-that-this-cannot = 되돌릴 수 없음을 확인했습니다
erase = 파기

## cards/evidence/labels

no-decision = 판정 없음
no-text = 텍스트 없음
damaged = 손상됨
reported = 보고됨
partial = 일부
met = 충족
met-on-the-retry = 재시도에서 충족
the-fallback-was-given = 폴백 적용됨
not-met = 미충족

## cards/evidence/proof

verified = 검증됨
matches = 일치합니다
does-not-verify = 검증 실패
does-not-match = 일치하지 않습니다
the-stored-package-entry-of = 저장된 묶음은 서명된 로그(항목 { $tree_size }개)의 { $leaf_index }번 항목과 { $finding }.
leaf = 리프
salt = 솔트
path-to-the-root = 루트까지의 경로
checkpoint = 체크포인트
proof = 증명
that-is-this-servers-word = 이 서버가 자체 확인한 결과입니다. 직접 검증하려면 이 요청을 내보낸 뒤 `promptgate evidence verify` 명령을 실행하세요.
inclusion-proof = 포함 증명

## cards/input

other-input = 기타 입력
name-optional = { $name } (선택)
this-prompt-has-no-variables = 이 프롬프트에는 변수가 없습니다.
history-and-more = 대화 이력 등
yaml-or-json-with-history = 스위트의 케이스처럼 history, messages, section, pass, assembly를 담은 YAML 또는 JSON입니다.

## cards/inspection/filter

check = 검사
outcome = 결과
entry = 항목

## cards/inspection/findings

line-of-the-message = { $role } 메시지의 { $line_number }번째 줄
findings = 발견 사항
lines-count = 줄 수: { $count }
this-package-holds-no-text = 이 묶음에는 표시할 텍스트가 없습니다.
more-lines-have-no-findings = 나머지 { $left_out }줄에는 발견 사항이 없습니다.
mismatch = 불일치
unverifiable = 확인 불가
expected = 기대값
actual = 실제값
source = 출처

## cards/inspection/labels

every-check-matched = 모든 검사 일치
something-does-not-match = 불일치 항목 있음
no-mismatch-but-not-all = 불일치는 없으나 일부 확인 불가
nothing-found = 발견 사항 없음
an-ordinary-prompt-which-needs = 줄 단위 검사가 필요 없는 일반 프롬프트
the-inspection-could-not-finish = 검수를 완료하지 못함
not-inspected = 미검수
waiting-or-not-in-the = 대기 중이거나 표본에 포함되지 않음
seal-integrity = 봉인 무결성
bundle-trace = 번들 추적
render-match = 렌더링 일치
output-contract = 출력 계약
secret-exposure = 시크릿 노출
dictionary-contract = 사전 계약
decision-fact-match = 판정 사실 일치
fact-accuracy = 사실 정확성
unknown-declared = 알 수 없음 선언
past-record-notation = 과거 기록 표기
source-truth = 원천 데이터 일치
same-fact = 동일 사실
reason-match = 근거 일치

## cards/inspection/tables

entries-with-most-mismatches = 불일치가 많은 항목
block = 블록
resources-with-most-mismatches = 불일치가 많은 자원
none-in-this-period = 이 기간에는 없습니다.
these-hold-of-the-packages = 묶음 { $total }개 중 { $shown }개에 해당합니다. 버전별로 보려면 프롬프트를 선택하세요.
versions = 버전
answers-that-had-a-minimum = 최소 대응이 적용된 답변

## cards/manifest

none = 없음
any-version-that-has-served = 서비스한 적이 있는 모든 버전
own-reads-compatible = { $own }; 호환: { $compatible }
parent = 부모 버전
what-changed-inline = 변경 내용
manifest = 매니페스트
bundle-hash = 번들 해시
frozen = 동결
frozen-on-by-author = { $frozen_on }, 작성자 { $author }
rolls-back-to = 롤백 대상
vocabulary = 어휘
golden-inputs = 골든 입력
the-eleven-elements = 11개 요소
element = 요소
state = 상태

## cards/preview

line-line = , { $line }번째 줄
keep-my-text-as-a = 내 텍스트를 새 초안으로 저장
not-saved-message = 저장되지 않았습니다: { $message }.
none-title = 없음
the-sample-variables-give-no = 예시 변수로 미리보기를 만들 수 없습니다: { $why }
preview = 미리보기
variables = 변수
of-limit = {" "}/ { $limit }
about-input-tokens-limit = 약 { $input_tokens }{ $limit }
cut-or-dropped = {" "}({ $losses }개 잘림 또는 제외)
tokens = 토큰
fragments = 프래그먼트
cache-boundary-a-provider-may = 캐시 경계: 이 위의 내용은 프로바이더가 캐시할 수 있음
system = 시스템
assistant = 어시스턴트
the-server-did-not-answer = 서버가 응답하지 않거나 로그아웃되었습니다. 입력한 내용은 남아 있으니 다른 탭에서 다시 로그인하세요.
stopped = 중지됨

## cards/prompt/cases

add-a-case = 케이스 추가
no-cases-yet = 아직 케이스가 없습니다
a-version-gets-traffic-only = 버전은 스위트를 통과해야 트래픽을 받습니다. 파일을 업로드하거나 케이스를 하나씩 추가하세요.
cases = 케이스
no-case-has-this-text = 이 텍스트가 포함된 케이스가 없습니다.
find-a-case = 케이스 검색
download = 다운로드
edit-case-number = 케이스 { $number } 편집
edit = 편집
upload-cases = 케이스 업로드
suite-file = 스위트 파일
csv-or-excel-with-a = 변수별 열과 expected 열이 있는 CSV·Excel 파일 또는 JSON Lines 파일입니다.
upload = 업로드
replace-the-present-cases = 기존 케이스 대체

## cards/prompt/figures

some-of-calls-calls = 호출 { $calls }건 중 { $some }건
no-price-is-set = 가격 미설정
assemblies = 조립
with-a-cut = 잘림 발생
model-calls = 모델 호출
cache-hit-rate = 캐시 적중률
tokens-read = 토큰 읽음
cost = 비용

## cards/prompt/live

follows-the-global-scope = 전역 범위를 따름
its-content-is-missing-or = 내용이 없거나 손상되어 모든 요청이 거부됩니다.
live = 라이브

## cards/prompt/policy

no = 아니요
yes = 예
fewest-cases = 최소 케이스 수
that-must-have-been-answered = 답변을 받아야 하는 케이스 수입니다.
lowest-pass-rate = 최소 통과율
from-0-to-1 = 0~1 사이의 값입니다.
largest-drop = 최대 하락 폭
below-the-live-version-from = 라이브 버전 대비, 0~1 사이의 값입니다.
how-often-each-case-is = 케이스마다 실행하는 횟수입니다.
injection-probes = 인젝션 프로브
the-most-in-one-run = 실행 1회당 최대 개수입니다.
required-families = 필수 계열
with-commas-between = 쉼표로 구분합니다.
highest-p95-latency-ms = 최대 p95 지연 시간 (ms)
empty-for-no-limit = 비워 두면 제한이 없습니다.
highest-cost-of-a-call = 호출당 최대 비용 ($)
accept-imported-results = 가져온 결과 인정
a-second-person-approves = 다른 사람의 승인 필요
emergency-waivers = 긴급 면제
unless-a-second-person-approves = 다른 사람의 승인이 필요 없을 때만
steps = 단계 (%)
promotion = 승격
by-a-person = 사람이 결정
by-the-guard = 가드가 결정
drawn-into-the-canary = 카나리 배정 단위
each-requester = 요청자별
each-conversation = 대화별
each-request = 요청별
samples-for-a-step = 단계별 표본 수
in-each-arm = 그룹마다 필요한 수입니다.
shortest-step = 단계별 최소 시간
such-as-10m = 예: 10m
deadline = 기한
a-person-is-asked-after = 기한이 지나면 사람에게 확인을 요청합니다.
margin = 허용 오차
how-much-more-it-may = 허용할 실패율 증가 폭으로, 0~1 사이의 값입니다.
latency-limit-ms = 지연 시간 한도 (ms)
empty-follows-the-p95-limit = 비워 두면 p95 한도를 따릅니다.
its-parameters-yaml = 파라미터 (YAML)
sample = 표본 (%)
of-the-requests = 전체 요청 대비 비율입니다.
daily-cap-model-calls = 일일 상한 (모델 호출)
the-judges-calls-count-too = 채점 모델의 호출도 포함됩니다.
fewest-pairs = 최소 답변 쌍 수
on-each-monitor = 모니터마다 필요한 수입니다.
empty-the-whole-row-to = 삭제하려면 행 전체를 비우세요.
monitor = 모니터
rubric-for-the-judge = 채점 모델용 루브릭
pattern-to-match = 일치해야 할 패턴
other-checks-yaml = 기타 검사 (YAML)
score = 점수
lowest-value = 최솟값
empty-for-0 = 비워 두면 0입니다.
highest-value = 최댓값
empty-for-1 = 비워 두면 1입니다.
better-is = 좋은 방향
higher = 높을수록
lower = 낮을수록
column-in-the-file = 파일의 열
read-as = 매핑 대상
a-variables-name-or-expected = 변수 이름 또는 expected입니다.
the-gates-policy = 게이트 정책
what-an-evaluation-must-show = 평가 기준
people = 승인 절차
the-canarys-guard = 카나리 가드
monitors-on-real-traffic = 실제 트래픽 모니터
judge = 채점 모델
the-model-that-grades-by = 루브릭에 따라 채점하는 모델입니다.
scores-that-applications-report = 애플리케이션이 보고하는 점수
columns-of-an-uploaded-table = 업로드한 표의 열
save-the-policy = 정책 저장

## cards/prompt/policy_form

this-is-not-the-policys = 정책 양식이 아닙니다
two-rows-have-the-name = 이름이 같은 행이 두 개 있습니다: { $name }
a-row-has-no-name = 이름이 없는 행이 있습니다. 이름을 입력하거나 행 전체를 비우세요

## cards/prompt/snippets

call-it = 호출 방법
put-a-runtime-token-in = `APP_TOKEN`에 런타임 토큰을 넣으세요. 각 사용자는 카나리의 한쪽 그룹에 고정됩니다.

## cards/prompt/steps

shipping-stopped-why = 배포 중지됨: { $why }
follow-the-rollout = 롤아웃 보기
it-waits-for-a-second = 다른 사람의 승인을 기다리고 있습니다.
the-suite-is-running = 스위트를 실행하고 있습니다.
it-goes-on-by-itself = 페이지를 떠나도 자동으로 진행됩니다.
make-it-active = ACTIVE로 전환
it-answers-all-traffic-and = 모든 트래픽을 처리하게 되며, 현재 라이브 버전은 롤백용으로 유지됩니다.
ship = 배포
it-goes-live-at-once = 즉시 라이브가 되어 모든 트래픽을 처리합니다.
it-is-evaluated-shadows-if = 평가를 거치고, 모니터가 있으면 섀도로 실행한 뒤, 가드가 감시하는 카나리로 시작합니다.
on-its-way = 배포 진행 중: { $version }
all-its-moves-and-settings = 모든 전환과 설정
count-pairs = { $count }쌍
evaluated = 평가됨
shadow = 섀도
canary = 카나리
done = 완료
blocked = 차단됨
later = 예정
fails = 실패
cases-that-it-lost = 패한 케이스: { $count }건

## cards/prompt/tabs

overview = 개요
tests = 테스트
quality = 품질
evidence = 증거
history = 이력
this-prompt = 이 프롬프트

## cards/prompt/usage

with-a-long-system-text = 긴 시스템 텍스트 포함
over-budget = 예산 초과
try-version = { $version } 시험 실행
try = 시험 실행
not-used-yet = 아직 사용되지 않음
pins-and-fragments = 핀과 프래그먼트
no-pins-the-content-is = 핀이 없습니다. 내용이 없거나 손상되었습니다.
pin = 핀
no-request-has-had-an = 오버라이드, 스킬, 메모리, 추가 명령을 사용한 요청이 없습니다.
fragment = 프래그먼트
share = 비율
used-by = 사용처

## cards/quality/alarms

the-live-version-does-worse = 라이브 버전({ $version })의 성능이 이전보다 나빠졌습니다.
the-shadow-answers-worse-than = 섀도 { $version }의 답변이 라이브 버전보다 나쁩니다.

## cards/quality/monitors

checks = 검사
reviewers = 검토자
monitors = 모니터
agreement-with-reviewers = 검토자와의 일치도
no-call-had-a-price = 가격이 설정된 호출 없음
for-some-calls = 호출 { $some }건 기준
today-utc = 오늘 (UTC)
of-daily-call-cap-allowed = 상한 { $daily_call_cap }건
in-these-days = 이 기간
sampled = 표본 추출
capped = 상한 초과
dropped = 누락
no-score = 점수 없음
model-calls-for-scoring = 채점용 모델 호출

## cards/quality/pairs

worse = 더 나쁨
no-worse = 나쁘지 않음
better = 더 좋음
undecided = 미정
gives-no-score-because = `{ $name }` 모니터가 점수를 내지 못합니다(원인: { $fault }).
of-min-pairs-needed = {" "}/ { $min_pairs }쌍 필요
and-with-no-score = , 점수 없음 { $unscored }쌍
threshold-decides = {" "}(판정 기준 { $threshold })
scores = 점수
review = 검토
evidence-against-it = 불리한 증거
beside-on-the-same-inputs = 같은 입력에서 { $candidate } 대 { $base } 비교

## cards/quality/scores

application = 애플리케이션
mean = 평균
n-95-interval = 95% 신뢰구간
worst-answers = 최하위 답변
lower-is-better = 낮을수록 좋음
higher-is-better = 높을수록 좋음
not-declared-in-the-policy = 정책에 선언되지 않아 판단에 쓰이지 않음
mean-of-by-version = 버전별 { $name } 평균
answers = 답변
open = 열기
not-sealed = 봉인되지 않음

## cards/release/entries

nothing-has-happened-yet = 아직 이력이 없습니다
the-first-push-starts-the = 첫 푸시부터 이력이 기록됩니다.
not-met-requirement = 미충족: { $requirement }
refused = 거부됨
approved-by-by = 승인자 { $by }
it-rested-on = 근거: { $known }.

## cards/release/gate

this-version-is-live-it = 이 버전은 라이브입니다. 다른 버전이 승격되거나 롤백하면 라이브에서 내려갑니다.
this-version-is-retired-and = 이 버전은 폐기되었으며 이력으로만 남습니다.
gate = 게이트
needs-a-second-person = 다른 사람의 승인 필요
waived = 면제됨
ready = 준비됨
count-to-clear = { $count }건 해결 필요
an-emergency-stop-of-the = 라이브 버전을 긴급 중지하면 이 버전으로 돌아갑니다. 이 버전을 폐기하면 그 긴급 중지는 거부됩니다.
ask-for-this-move = 전환 요청
ask-a-second-admin = 다른 관리자에게 요청
resume-the-canary = 카나리 재개
first-release = 첫 릴리스
nothing-serves-in-this-scope = 이 범위에는 아직 서비스 중인 버전이 없어 이 버전으로 시작할 수 있습니다.
canary-settings = 카나리 설정
users-who-are-in-the = 카나리에 배정된 사용자는 비율이 늘어도 그대로 유지됩니다. 50%를 넘으려면 ACTIVE의 조건을 모두 충족해야 합니다.
resize-the-canary = 카나리 비율 조정
it-answers-a-share-of = 일부 사용자의 요청을 처리합니다. 50%를 넘으려면 ACTIVE의 조건을 모두 충족해야 합니다.
start-the-canary = 카나리 시작
it-can-then-answer-copies = 실제 요청의 복사본에 답변할 수 있게 됩니다. 답변은 봉인되며 누구에게도 전달되지 않습니다.
move-to-shadow = SHADOW로 전환
withdrawal = 철회
it-gets-no-more-copies = 더 이상 복사본을 받지 않고 AVAILABLE로 돌아가 다른 후보에게 자리를 내줍니다.
stop-the-shadow = 섀도 중지
end-of-the-canary = 카나리 종료
its-users-go-back-to = 카나리 사용자는 라이브 버전으로 돌아갑니다.
stop-the-canary = 카나리 중지
retirement = 폐기
it-can-never-serve-in = 이 범위에서는 롤백으로도 다시 서비스할 수 없게 됩니다.
retire-it = 폐기
holds = 충족
share-of-traffic = 트래픽 비율 (%)
if-the-guard-grows-it = 가드가 확대하는 경우, 비워 두면 첫 단계 비율
tenants = 테넌트
comma-separated-empty-is-all = 쉼표로 구분, 비워 두면 전체
resource-families = 자원 계열
path-prefixes-or-ids-empty = 경로 접두사 또는 ID, 비워 두면 전체

## cards/release/proposal

make-an-exception = 예외 적용
a-waiver-is-for-this = 면제는 이 해시에만 적용되고, 위의 사유가 필요하며, 버전에 영구히 표시됩니다.
ask-for-a-waiver = 면제 요청
nothing-moves-until-a-second = 다른 관리자가 승인해야 전환됩니다.
waive-in-an-emergency = 긴급 면제
moves-now-and-is-reviewed = 즉시 전환하고 사후에 검토합니다.
waiver-rejected = 면제 반려됨
waived-not-reviewed = 면제됨, 미검토
awaits-approval = 승인 대기
stopped-by-the-guard = 가드가 중지함
worse-on-traffic = 트래픽에서 더 나쁨
unwatched = 감시 없음
waived-requirement = 면제됨: { $requirement }
open-the-queue = 대기열 열기
waiting-for-approval = 승인 대기 중
waivers-of-this-hash = 이 해시의 면제
by-by = 수행자 { $by }
by-by-note = 수행자 { $by }: { $note }
asked = 요청
actor-for-author = { $actor }({ $author } 대리)
key = 키
compare-with-live = { $live } 버전과 비교
open-the-version = 버전 열기
reach = 영향 범위
waives = 면제 항목
promotion-of-key-route = 승격: { $key } { $route }
waiver-for-key-route = 면제: { $key } { $route }
emergency-waiver-for = 긴급 면제: { $key } { $route }
change-of-the-policy-of = { $key } 정책 변경

## cards/release/rollback

it-was-itself-stopped-before = 이 버전도 이전에 중지된 적이 있습니다.
choose-a-version = 버전 선택
rollback = 롤백
either-button-moves-the-traffic = 두 버튼 모두 트래픽을 즉시 전환합니다. 긴급 중지는 다른 관리자에게 사후 검토도 요청합니다.
back-to = 롤백 대상
roll-back = 롤백
emergency-stop = 긴급 중지
rollbacks = 롤백
executed = 실행됨
awaiting-approval = 승인 대기
approved = 승인됨
rejected = 반려됨
withdrawn = 철회됨
lapsed = 효력 상실
nothing = 없음

## cards/release/scopes

scope-stays-on-version = { $scope } 범위는 { $version } 유지
a-global-move-does-not = 자체 라이브 버전이 있는 범위에는 전역 전환이 적용되지 않습니다.
follow-the-global-scope-again = 전역 범위 다시 따르기
this-scope-gives-up-its = 이 범위의 자체 라이브 버전을 해제합니다. 이후에는 전역 라이브 버전과 모든 전역 전환이 적용됩니다.
follow-the-global-scope = 전역 범위 따르기

## cards/release/shadow

gets-no-copies = 복사본을 받지 않음
its-copies-fail = 복사본 실행 실패
run = 실행
skipped = 건너뜀
this-version-is-no-longer = 이 버전은 더 이상 SHADOW 상태가 아닙니다.
no-request-is-copied-while = 표본이 0%이면 요청이 복사되지 않습니다.
it-gets-copies-of-of = 요청 중 { $share }의 복사본을 받습니다. 오늘(UTC) 호출: { $calls_today } / { $daily_call_cap }.
its-packages = 관련 묶음
empty-follows-the-servers-settings = 비워 두면 서버 설정을 따름
save-the-limits = 한도 저장

## cards/rollout/figures

no-traffic-yet = 아직 트래픽이 없습니다
both-arms-appear-here-with = 첫 요청이 들어오면 두 그룹이 여기에 표시됩니다.
requests-in-each = { $period }당 요청 수
traffic = 트래픽
requests-that-failed = 실패한 요청
now = 현재
began = 시작
the-that-had-a-failure = 실패가 발생한 { $samples } 수입니다. 증거가 { $threshold }에 도달하면 카나리를 중지합니다. 정상 카나리가 여기에 도달하는 경우는 롤아웃 20회 중 최대 1회입니다.
steps-title = 단계
evidence-against-the-canary = 카나리에 불리한 증거
failed-samples-of-samples-rate = { $failed_samples } / { $samples } ({ $rate })
all-samples = 전체 { $samples }
with-cause = { $cause } 발생
failures-by-cause = 원인별 실패
summed-over-the-steps = 전체 단계 합계

## cards/rollout/form

watches-it-at-this-share = 현재 비율에서 감시
watches-it-and-grows-it = 감시하며 확대
is-off = 끄기
the-default = 기본값
guard = 가드
it-stops-a-canary-that = 라이브 버전보다 나쁜 카나리를 중지합니다
with-few-requesters-draw-each = 요청자가 적으면 요청별로 배정하세요

## cards/rollout/table

step = 단계
started = 시작
rollout = 롤아웃
key-version-in-scope = { $key } { $version } ({ $scope })

## cards/traffic

last-hour = 최근 1시간
n-24-hours = 24시간
n-7-days = 7일
n-30-days = 30일
period = 기간
version-paused = { $version } 일시 중지
version-live = { $version } 라이브
version-stopped = { $version } 중지
down = 장애
its-last-calls-to-the = 최근 프로바이더 호출 { $streak }건이 모두 실패했습니다.
failing = 실패 발생 중
of-its-calls-in-the = 최근 5분간 호출 { $calls }건 중 { $failed }건이 실패했습니다.
no-request-in-this-period = 이 기간에 요청이 없습니다
choose-a-longer-one-or = 더 긴 기간을 선택하거나 애플리케이션에서 라이브 프롬프트를 호출하세요.
all-prompts = 전체 프롬프트
requests = 요청
failed-calls = 실패한 호출
mean-latency = 평균 지연 시간
priced-of-calls-calls = 호출 { $calls }건 중 { $priced }건
failed-of-calls-calls = 호출 { $calls }건 중 { $failed }건

## components/chart

as-a-table = 표로 보기

## components/navigation

home = 홈
prompts = 프롬프트
releases = 릴리스
rollouts = 롤아웃
approvals = 승인
inspector = 검수기
admin = 관리자
sections = 섹션

## components/numbers

number-ms = { $number } ms

## components/values

copy = 복사
copied = 복사됨
global = 전역
auditor = 감사자
editor = 편집자
releaser = 릴리스 담당자

## fields

expected-a-time-such-as = { $label }: 2026-10-17T09:30 형식의 시각을 입력하세요

## page

sign-in-first = 먼저 로그인하세요
you-had-been-signed-out = 로그아웃된 상태여서 아무것도 처리되지 않았습니다. 입력한 내용은 양식에 복원했습니다.
not-found = 찾을 수 없음
forbidden = 권한 없음
that-did-not-work = 처리하지 못했습니다
the-server-cannot-do-this = 지금은 서버가 처리할 수 없습니다
back-to-home = 홈으로
skip-to-the-content = 본문으로 건너뛰기
this-page-has-stopped-updating = 페이지 갱신이 중단되었습니다. 로그아웃되었거나 서버가 응답하지 않습니다.
your-account = 내 계정
sign-out = 로그아웃
provider-name-label = 프로바이더 { $name }: { $label }.
the-gate-is-bypassed-with = 게이트를 우회하고 있습니다. `selector: configuration`에서는 설정에 지정된 버전이 서비스됩니다.

## pages/access/login

nobody-can-sign-in-yet = 아직 로그인할 수 있는 계정이 없습니다. 서버가 시작할 때 출력한 초기 설정 링크를 여세요.
sign-in = 로그인
that-opens-a-new-tab = 새 탭이 열립니다. 마친 뒤 이 탭으로 돌아오세요.
get-my-form-back = 양식 복원
sign-in-with-your-company = 회사 계정으로 로그인

## pages/access/resume

you-are-signed-out-and = 로그아웃되었으며, 이 양식은 너무 커서 임시 저장할 수 없습니다. 다른 탭에서 로그인한 뒤 이 페이지를 새로고침해 다시 전송하세요.
you-were-signed-out-and = 로그아웃되어 아무것도 처리되지 않았습니다. 로그인하면 양식이 복원됩니다.
this-request-has-no-session = 이 요청에는 세션이 없습니다
you-are-not-signed-in = 아직 로그인하지 않았습니다

## pages/access/setup

set-up = 초기 설정
set-up-promptgate = promptgate 초기 설정
the-first-admin = 첫 관리자
create-the-account = 계정 생성

## pages/admin/account

the-new-password-and-its = 새 비밀번호와 확인 입력이 다릅니다
your-password-is-changed-and = 비밀번호를 변경했으며, 다른 모든 세션에서 로그아웃되었습니다.
your-tokens = 내 토큰
change-your-password = 비밀번호 변경
it-signs-you-out-everywhere = 다른 모든 세션에서 로그아웃됩니다. 토큰은 계속 사용할 수 있습니다.
current-password = 현재 비밀번호
new-password = 새 비밀번호
repeat-it = 비밀번호 확인
change-the-password = 비밀번호 변경

## pages/admin/audit

the-keys-are-rotated-back = 키를 교체했습니다. 지금 키 파일을 백업하세요. 이전 사본으로는 새 텍스트를 읽을 수 없습니다.
audit = 감사
every-change-of-a-user = 사용자, 권한, 토큰, 키의 모든 변경 내역입니다. 증거를 내보내면 각 변경을 증명할 수 있습니다.
the-stored-log-is-not = 저장된 로그가 서명된 로그와 달라 이 내용은 신뢰할 수 없습니다.
of = 대상
keys-rotated = 키 교체됨
generation-generation = { $generation }세대
signed-afterwards = 사후 서명됨
in-force = 적용 중
replaced = 교체됨
waiting = 대기 중
from-inline = 시작:{" "}
public-key = 공개 키
rotate = 교체
this-adds-a-generation-to = 이 노드의 키 파일에 새 세대를 추가합니다. 이후 모든 노드와 백업에 이 파일이 필요합니다.
yes-rotate = 예, 교체
keys = 키
generation = 세대

## pages/admin/frame

users = 사용자
providers = 프로바이더
webhooks = 웹훅
settings = 설정

## pages/admin/grants

keys-that-start-with = 키 접두사
scopes = 범위
nothing-was-done-because-the = 조회한 뒤 { $name } 계정이 변경되어 아무것도 처리되지 않았습니다.
remove-this-grant = 이 권한 삭제
may-only-ask-for-moves = 여기서는 전환 요청만 가능
each-grant-adds-to-the = 권한은 서로 합산됩니다. 권한을 좁히려면 좁은 권한을 추가하고 넓은 권한을 삭제하세요.
such-as-support-with-commas = 예: support/. 쉼표로 구분하며, 비워 두면 전체입니다.
where-they-move-ask-and = 전환, 요청, 텍스트 열람이 가능한 범위입니다. 비워 두면 전체입니다.
may-read-users-text = 사용자 텍스트 열람 가능
add-the-grant = 권한 추가

## pages/admin/providers

no-provider-is-set-up = 설정된 프로바이더가 없습니다
name-one-under-providers-in = `promptgate.yaml`의 `providers`에 추가하고 재시작하세요.
where-prompts-are-sent-as = 설정에 지정된 프롬프트 전송 대상입니다. 테스트는 모델 목록만 조회하며 토큰을 쓰지 않습니다.
missing = 없음
set = 설정됨
test-the-connection = 연결 테스트
not-in-use = 사용되지 않음: { $why }.
protocol = 프로토콜
address = 주소
api-key = API 키
label = 레이블
connected = 연결됨
reached-but-not-confirmed = 접속했으나 확인되지 않음
the-key-was-refused = 키가 거부됨
models-models = 모델 ({ $models })
verdict-elapsed-ms-ms-detail = { $verdict } ({ $elapsed_ms } ms): { $detail }.

## pages/admin/reference

there-is-no-such-type = 해당 타입이 없습니다
a-type-of-the-api = API의 타입입니다.
shape = 구조
every-route-of-this-release = 이 릴리스의 모든 라우트입니다. 토큰은 Authorization: Bearer 헤더로 보내세요.
the-openapi-document = OpenAPI 문서
has-the-same-for-programs = 에서 같은 내용을 프로그램용으로 제공합니다.
optional = , 선택
in-the-text-optional = {" "}(위치: { $text }{ $optional }).{" "}
body = 본문
otherwise = 그 외

## pages/admin/schema

or = {" "}또는{" "}
list-of = 목록:{" "}
map-of = 맵:{" "}
any-json = 임의의 JSON
optional-inline = 선택
type = 타입
one-of = 다음 중 하나:
and-one-of = 그리고 다음 중 하나:
the-fields-of = 기본 필드:{" "}
and = , 추가 필드:
field = 필드
meaning = 설명

## pages/admin/settings

what-this-node-runs-with = 파일, 환경 변수, 플래그에서 읽은 이 노드의 설정입니다. 시크릿은 숨겨집니다. 변경하려면 재시작해야 합니다.
particular-to-this-node = 이 노드에 지정된 설정
at-their-defaults = 기본값인 설정
not-set = 미설정
value = 값

## pages/admin/tokens

days-until-it-expires = 만료까지 일수
name = 이름
registry-scope = 레지스트리 범위
expired-or-revoked = 만료 또는 폐기됨
for-applications-ci-and-the = 애플리케이션, CI, 명령줄에서 사용합니다. 토큰은 소유자 자격으로 동작하며, 소유자가 비활성화되면 폐기됩니다.
your-new-token = 새 토큰
copy-it-now-it-cannot = 지금 복사하세요. 다시 볼 수 없습니다.
a-service-accounts-token-outlasts = 서비스 계정의 토큰은 내 계정이 없어져도 유지됩니다.
you = 나
make-a-token = 토큰 발급
a-runtime-token-calls-prompts = 런타임 토큰은 프롬프트를 호출하고, 게시 토큰은 프롬프트를 푸시하고 평가합니다. 관리자 토큰은 소유자가 할 수 있는 모든 작업을 수행합니다.
what-will-use-it = 토큰을 사용할 곳입니다.
empty-for-never = 비워 두면 만료되지 않습니다.
runtime-only-empty-for-any = 런타임 전용입니다. 비워 두면 제한이 없습니다.
up-to-limits = 최대 { $limits }
requests-a-minute = 분당 요청 수
dollars-a-day = 하루 지출 한도(달러)
runtime-only-on-each-node = 런타임 전용이며 노드마다 따로 셉니다. 비워 두면 제한이 없습니다.
runtime-only-by-the-prices = 런타임 전용이며 설정의 가격으로 계산합니다. 비워 두면 제한이 없습니다.
runtime-only-keys-with-commas = 런타임 전용입니다. 키를 쉼표로 구분하며, 비워 두면 전체입니다.
make-the-token = 토큰 발급

## pages/admin/user

an-account-that-you-add = 직접 추가하거나 변경한 계정은 지금 대기 중인 건이나 하루 안에 내가 수행하는 작업의 승인자가 될 수 없습니다.
any-change-to-an-account = 계정을 변경하면 해당 사용자는 모든 세션에서 로그아웃됩니다.
this-is-the-last-admin = 마지막 관리자이므로 역할 변경, 비활성화, 삭제를 할 수 없습니다. 먼저 다른 사람을 관리자로 지정하세요.
access = 접근 권한
no-token-is-affected = 영향을 받는 토큰은 없습니다.
n-1-token-is-revoked-for = 토큰 1개가 영구히 폐기되며, 이를 사용하는 곳은 동작을 멈춥니다.
tokens-are-revoked-for-good = 토큰 { $count }개가 영구히 폐기되며, 이를 사용하는 곳은 동작을 멈춥니다.
make-an-admin = 관리자로 지정
they-may-then-do-everything = 모든 작업을 할 수 있게 됩니다.
make-a-releaser = 릴리스 담당자로 지정
they-may-then-edit-release = 부여된 권한 안에서 편집, 릴리스, 롤백을 할 수 있게 됩니다.
make-an-editor = 편집자로 지정
they-may-then-edit-and = 부여된 권한 안에서 편집과 전환 요청을 할 수 있게 됩니다.
make-an-auditor = 감사자로 지정
they-may-then-only-read = 열람만 할 수 있게 됩니다.
they-can-no-longer-sign = 더 이상 로그인할 수 없습니다. { $tokens }
disable = 비활성화
enable = 활성화
they-can-sign-in-again = 다시 로그인할 수 있습니다. 폐기된 토큰은 복구되지 않습니다.
remove = 삭제
this-cannot-be-undone-and = 되돌릴 수 없으며, 이 이름은 다시 사용할 수 없습니다.
yes-act = 예, { $act }
change-your-own-on = 본인 비밀번호는 다음에서 변경하세요:{" "}
your-accounts-page = 내 계정 페이지
pass-the-new-one-on = 새 비밀번호를 전달하고 변경하도록 안내하세요. 토큰은 계속 사용할 수 있습니다.
reset-the-password = 비밀번호 재설정

## pages/admin/users

an-editor-writes-and-asks = 편집자는 작성과 요청을, 릴리스 담당자는 트래픽 전환까지, 관리자는 모든 작업을 할 수 있으며, 감사자는 열람만 합니다.
accounts = 계정
add-a-user = 사용자 추가
an-editor-or-a-releaser = 편집자와 릴리스 담당자는 처음에 모든 프롬프트의 권한을 받으며, 사용자 텍스트는 열람할 수 없습니다.{" "}
first-password = 초기 비밀번호
add-the-user = 사용자 추가
add-a-service-account = 서비스 계정 추가
nobody-signs-in-to-it = 로그인하지 않는 계정입니다. 토큰은 발급한 관리자가 떠나도 계속 동작합니다. 런타임 토큰에는 릴리스 담당자 역할이 필요합니다.
service = 서비스
acts-as = 역할
add-the-service = 서비스 추가

## pages/admin/webhooks

deliveries = 전송 내역
what-other-systems-were-told = 다른 시스템에 보낸 알림과 도착 여부입니다. 메시지에는 프롬프트, 입력, 답변이 포함되지 않습니다.
no-webhook-is-set-up = 설정된 웹훅이 없습니다
name-an-address-under-webhooks = `promptgate.yaml`의 `webhooks`에 주소를 추가하고 재시작하세요.
json-signed = JSON, 서명됨
chat-message-signed = 채팅 메시지, 서명됨
chat-message = 채팅 메시지
host = 호스트
format = 형식
events = 이벤트
endpoints = 엔드포인트
endpoint = 엔드포인트
show = 조회
no-deliveries = 전송 내역이 없습니다
a-move-a-rollback-or = 전환, 롤백, 경보가 발생하면 여기에 표시됩니다.
queued = 대기 중
delivered = 전송됨
retrying = 재시도 중
given-up = 전송 포기
next-try = 다음 시도{" "}
send-again = 재전송
body-and-attempts = 본문과 시도 내역

## pages/authoring/answer

tokens-in-out = , 입력 { $read }토큰, 출력 { $written }토큰

## pages/authoring/editor

revision = 리비전
mend-the-draft-before-you = 시험 실행 전에 초안을 수정하세요
version-name = 버전 이름
a-new-prompt-nothing-changes = 새 프롬프트입니다. 버전을 릴리스하기 전에는 누구에게도 영향이 없습니다.
from-nothing-changes-for-anyone = { $parent }에서 시작했습니다. 버전을 릴리스하기 전에는 누구에게도 영향이 없습니다.
this-draft-does-not-start = 이 초안은 최신 버전({ $newest })에서 시작하지 않아 그 버전의 변경 내용이 빠져 있습니다.
saved-as-you-type = 입력하는 대로 저장됩니다.
not-saved-yet = 아직 저장되지 않았습니다.
save-and-preview = 저장 후 미리보기
try-it = 시험 실행
sample-variables = 예시 변수
the-preview-and-the-playground = 미리보기와 플레이그라운드에서 사용합니다.
text = 텍스트
system-text = 시스템 텍스트
put-geode-prompt-cache-boundary = 프로바이더가 캐시할 수 있는 부분의 끝에 __GEODE_PROMPT_CACHE_BOUNDARY__ 마커를 별도의 줄로 넣으세요.
user-text = 사용자 텍스트
write-a-variable-as-ticket = 변수는 {"{"}{"{"} ticket {"}"}{"}"} 형식으로 씁니다.
model-and-answer = 모델과 답변
a-provider-from-the-settings = 설정에 있는 프로바이더, 슬래시, 모델 ID 순으로 입력합니다.
yaml-or-json = YAML 또는 JSON입니다.
output-schema = 출력 스키마
a-json-schema-that-answers = 답변이 따라야 하는 JSON Schema입니다(선택).
budget-tools-and-more = 예산, 도구 등
other-settings = 기타 설정
any-other-key-of-a = 프롬프트 파일 프런트매터의 나머지 키입니다.
other-sections = 기타 섹션
each-under-a-header-such = 각 섹션은 === SECOND_PASS === 같은 헤더 아래에 씁니다. 사용자 텍스트 뒤에 놓이므로, 예시 턴이 먼저 와야 한다면 사용자 텍스트도 여기의 === USER === 아래에 쓰세요.
ship-it = 배포
ship-saves-a-version-runs = 배포하면 버전을 저장하고, 스위트를 실행한 뒤, 가드가 감시하는 카나리를 시작합니다. 첫 버전은 즉시 라이브가 됩니다.
save-the-version = 버전 저장
discard-the-draft = 초안 삭제
its-text-is-deleted-for = 초안의 텍스트가 모든 사용자에게서 삭제되며 복구할 수 없습니다.
yes-discard-it = 예, 삭제

## pages/authoring/inputs

the-playground-takes-inputs-a = 플레이그라운드의 입력은 최대 { $most }개입니다. 더 필요하면 스위트를 사용하세요.
this-package-keeps-hashes-only = 이 묶음은 해시만 보관합니다
the-suite-has-no-case = 스위트에 { $number }번 케이스가 없습니다
expected-answer-say-what-a = 기대 답변: 좋은 답변이 무엇인지 입력하세요

## pages/authoring/playground

saved-as-case-of-the = 스위트의 { $number }번 케이스로 저장했습니다{ $instead }.
live-version = 라이브 { $version }
playground-for-key = { $key } 플레이그라운드
back-to-the-draft = 초안으로 돌아가기
input-number = 입력 { $number }
stop = 중지
add-an-input = 입력 추가
what-reads-as-json-is = JSON으로 해석되는 값은 JSON으로, 나머지는 텍스트로 전송됩니다.
each-run-calls-the-model = 실행할 때마다 모델을 호출합니다. 트래픽에는 영향이 없으며 봉인되지 않습니다.
the-live-one = 라이브 버전
beside = 비교 대상
compare = 비교
a-case-of-the-suite = 스위트의 케이스
choose-one = 선택
or-a-sealed-package = 또는 봉인된 묶음
load-its-input = 입력 불러오기
which-input = 대상 입력
expected-answer = 기대 답변
save-the-input-as-a = 입력을 케이스로 저장

## pages/comparison

all-scopes = 전체 범위
sealed-traffic-in-from-to = { $from }부터 { $to }까지 { $place }의 봉인된 트래픽입니다.
only-the-latest-packages-of = {" "}버전과 단계마다 최근 묶음 { $count }개만 집계합니다.
the-answers-are-not-shown = 답변은 표시되지 않습니다. 사용자 텍스트 열람 권한이 필요합니다.

## pages/evaluation/list

evaluations = 평가
every-run-judged-by-todays = 모든 실행을 현재 정책으로 판정한 결과입니다.
run-a-suite-from-a = 릴리스 페이지나 `promptgate eval KEY VERSION` 명령으로 스위트를 실행하세요.
no-evaluations = 평가가 없습니다
runs = 실행
against-live = 라이브 대비
low-to-high = { $low }~{ $high }
version-wins-won-losses-lost = { $version }: { $wins }승 { $losses }패
done-of-all = {" "}{ $done } / { $all }
interval = 신뢰구간

## pages/evaluation/replay

replay-of-on = { $key } { $base } 요청을 { $candidate } 버전으로 리플레이
sealed-requests-from-to = { $from }부터 { $to }까지 봉인된 요청입니다.
the-last-failure = 마지막 실패: { $fault }
it-ended-early = 조기 종료됨: { $fault }
answered = 답변 완료
sealed-as-shadows = 섀도로 봉인됨
no-input-to-be-had = 사용할 입력 없음
tried-again-by-the-next = 다음 리플레이에서 재시도
open-the-comparison = 비교 열기

## pages/evaluation/report

cancel = 취소
of-it-goes-on-if = { $all }건 중 { $done }건 완료. 페이지를 떠나거나 서버가 재시작되어도 계속 진행됩니다.
progress = 진행 상황
started-by-on-suite = { $started }에 스위트 { $suite } 기준으로 시작했습니다(수행자: { $actor }).
imported-started-by-actor = { $started }에 가져왔습니다(수행자: { $actor }).
evaluation-of-key-version = { $key } { $version } 평가

## pages/evidence/case

the-suite-has-this-case = 스위트에 이미 있는 케이스입니다.
added-as-case-promptgate-pull = { $case_count }번 케이스로 추가했습니다{ $suite }. `promptgate pull` 명령으로 워크스페이스에 가져올 수 있습니다.

## pages/evidence/custody

the-hold-is-placed-and = 법적 보존을 설정했으나 아직 일치하는 묶음이 없습니다. { $NO_SUCH_ID }
tick-the-box-to-confirm = 파기하려면 확인란을 선택하세요
no-stored-package-names-this = 이 사용자의 저장된 묶음이 없습니다. { $NO_SUCH_ID }
packages-erased-erased = 묶음 { $erased }개를 파기했습니다.
cases-removed-promptgate-pull-removes = {" "}케이스 { $cases }건을 삭제했습니다. 워크스페이스에서는 `promptgate pull` 명령으로 삭제됩니다.
kept-by-a-legal-hold = {" "}{ $held }개는 법적 보존 중이며, 보존이 해제되면 파기됩니다.
holds-erasure-and-access = 보존, 파기, 접근 기록
what-must-be-kept-what = 보존할 대상, 삭제된 내용, 열람한 사람을 확인합니다.
search-the-packages = 묶음 검색

## pages/evidence/list

what-each-model-received-and = 각 모델이 받은 내용과 답변입니다. 모든 검색과 열람은 기록됩니다.
every-request-is-sealed = 모든 요청을 봉인합니다.
not-every-request-is-sealed = 모든 요청을 봉인하지는 않습니다. 새 버전의 초기 요청, 법적 보존 대상 요청, 그리고 나머지 중 { $share }만 봉인합니다.
a-package-is-kept-for = 묶음은 검수에서 문제가 없으면 { $clean }일, 그 외에는 { $all }일 동안 보관합니다.
packages-are-kept-until-they = 묶음은 파기할 때까지 보관합니다.
nothing-is-being-sealed-the = `evidence.capture-enabled` 설정이 꺼져 있어 아무것도 봉인되지 않습니다.
the-stored-log-is-not-the = 저장된 로그가 서명된 로그와 다릅니다. 내보낸 뒤 `promptgate evidence verify` 명령을 실행하세요.
of-a-database = 데이터베이스 { $size } 중
the-signature-holds = 서명 유효
the-signature-fails = 서명 검증 실패
stored-now = 현재 저장됨
disk-use = 디스크 사용량
log-entries = 로그 항목
gaps = 누락
could-not-be-sealed-a = 봉인 실패(최소치)
storage = 저장소
the-public-key-which-verifies = 모든 내보내기를 검증하는 공개 키
no-evidence-yet = 아직 증거가 없습니다
call-a-released-prompt-at = `/v1/chat/completions`에서 릴리스된 프롬프트를 호출하거나 직접 호출한 내역을 `/api/v1/evidence`에 보고하면 증거 묶음이 여기에 표시됩니다.
no-package-matches = 일치하는 묶음이 없습니다

## pages/evidence/package

this-package-is-not-the = 이 묶음은 봉인 당시와 다릅니다. 내용을 신뢰하지 마세요.
evidence-of-title = { $title } 증거
export-this-request = 이 요청 내보내기
inspect = 검수
observed = 관측됨
replayed = 리플레이됨
hashes-only = 해시만 보관
held = 보존 중
a-hold-keeps-this-package = 법적 보존 중이므로 보관 기간이 만료되거나 파기를 실행해도 삭제되지 않습니다.
no-hold-keeps-this-package = 법적 보존 대상이 아니므로 보관 기간 만료나 파기로 삭제될 수 있습니다.
hold-this-package = 이 묶음 보존
all-holds = 전체 법적 보존
legal-hold = 법적 보존

## pages/home/attention

failing-calls = 실패 중인 호출
quality-on-traffic = 트래픽 품질
held-or-stopped-rollouts = 대기 중이거나 중지된 롤아웃
failed-inspections = 실패한 검수
gaps-in-the-evidence = 증거 누락
stopped-on-the-way = 배포 도중 중지됨
not-shipped = 배포되지 않음
in-scope = {" "}({ $scope })
live-version-fell = 라이브 버전 품질 저하
worse-in-shadow = 섀도에서 더 나쁨
by-actor-reason = 수행자 { $actor }: { $reason }
unreadable = 읽을 수 없음
of-its-packages-of-the = 최근 24시간의 묶음 중 { $packages }개입니다.
at-least-packages-could-not = 최소 { $gaps }개의 묶음을 봉인하지 못했습니다. 원인은 서버 로그에서 확인하세요.
altered = 변조됨
the-stored-log-is-not-the-one = 저장된 로그가 서명된 로그와 다릅니다.
open-the-evidence = 증거 열기

## pages/home/mod

no-prompts-yet = 아직 프롬프트가 없습니다
write-one-under-prompts-or = 프롬프트 화면에서 작성하거나 `promptgate init`과 `promptgate ship` 명령을 실행하세요.
write-the-first-one = 첫 프롬프트 작성
nothing-needs-you = 확인할 항목이 없습니다
no-calls-are-failing-no = 실패 중인 호출, 대기 중인 승인이나 롤아웃, 품질이 떨어진 라이브 버전이 없으며, 지난 하루 동안 실패한 검수도 없습니다.
the-evidence-is-whole = {" "}증거도 온전합니다.
all-history = 전체 이력
latest-changes = 최근 변경
what-needs-a-person-now = 지금 확인이 필요한 항목입니다.

## pages/inspection/dashboard

reads-each-sealed-prompt-and = 봉인된 프롬프트를 읽어 해당 번들 및 변수와 대조합니다.
all-packages = 전체 묶음
the-inspector-is-off-see = 검수기가 꺼져 있습니다. `inspection.enabled` 설정을 확인하세요.
no-packages-in-this-period = 이 기간에 묶음이 없습니다
the-inspector-reads-sealed-packages = 검수기는 봉인된 묶음을 읽습니다. `/v1/chat/completions`에서 릴리스된 프롬프트를 호출하거나 더 긴 기간을 선택하세요.
inspect-this-period-again = 이 기간 재검수
backlog-backlog = 검수 대기: { $backlog }
verdicts = 판정
packages-by-check = 검사별 묶음
mismatched-title = 불일치
matched-title = 일치
mismatched = {" "}불일치
unverifiable-inline = {" "}확인 불가
matched = {" "}일치
packages-by-day = 일별 묶음

## pages/inspection/list

inspected-packages = 검수한 묶음
of-the-last-7-days = 기간을 지정하지 않으면 최근 7일을 표시합니다.
dashboard = 대시보드
try-fewer-filters-or-a = 필터를 줄이거나 기간을 늘려 보세요.
newer = 최근 항목
total-in-all = 총 { $total }개

## pages/inspection/package

inspection-of-title = { $title } 검수
this-differs-from-the-saved = 저장된 결과와 다릅니다. 새 발견 사항: { $new }. 사라진 발견 사항: { $gone }.
no-result-is-saved-yet = 아직 저장된 결과가 없습니다.
by-actor = 수행자 { $actor }
the-inspectors-job = 자동 검수
dictionary = , 사전{" "}
inspect-again-and-save = 재검수 후 저장
saved-results = 저장된 결과

## pages/prompt/case

someone-has-changed-or-deleted = 이 케이스를 연 뒤 다른 사람이 변경하거나 삭제했습니다.
the-prompt-needs-a-value = 이 프롬프트에는 `{ $name }` 값이 필요합니다.
case-is-deleted-versions-must = { $number }번 케이스를 삭제했습니다. 버전을 다시 평가해야 합니다.
case-is-saved-versions-must = { $number }번 케이스를 저장했습니다. 버전을 다시 평가해야 합니다.
edit-a-case = 케이스 편집
delete-the-case = 케이스 삭제
yes-delete-it = 예, 삭제
what-a-good-answer-is = 좋은 답변의 기준
the-whole-answer-leave-it = 답변 전체입니다. 다른 검사로 충분하면 비워 두세요.
such-as-contains-regex-json = 예: contains, regex, json-field, rubric
family = 계열
empty-for-quality = 비워 두면 QUALITY입니다.
once-the-live-version-passes = 라이브 버전이 통과하면 모든 후보도 반드시 통과해야 합니다.
save-the-case = 케이스 저장

## pages/prompt/edit

drafts-of-key = { $key } 초안
start-a-draft = 새 초안
from-the-version = 시작 버전
start-editing = 편집 시작
open-the-playground = 플레이그라운드 열기
no-draft-is-open = 작성 중인 초안이 없습니다
a-draft-changes-nothing-for = 초안은 배포하기 전까지 누구에게도 영향을 주지 않습니다.

## pages/prompt/list

give-one-a-key-above = 위에 키를 입력해 작성을 시작하거나, 워크스페이스에서 `promptgate ship` 명령으로 배포하세요.
no-prompt-matches = 일치하는 프롬프트가 없습니다
try-a-part-of-its = 키의 일부로 검색해 보세요.
key-of-a-new-prompt = 새 프롬프트의 키
start-writing = 작성 시작
write-a-prompt-try-it = 프롬프트를 작성해 시험하고, 버전별 사용 내역을 확인합니다.
snippets = 스니펫
find-a-prompt = 프롬프트 검색
exists-open-it-and-edit = { $prompt_key } 프롬프트가 이미 있습니다. 열어서 버전을 편집하세요

## pages/prompt/overview

promptkey-name-a-prompt = promptKey: 프롬프트를 지정하세요
this-prompt-is-archived-and = 아카이브된 프롬프트이므로 요청이 거부됩니다.
nothing-is-live-yet = 아직 라이브 버전이 없습니다
ship-a-version-and-applications = 버전을 배포하면 애플리케이션에서 이 프롬프트를 호출할 수 있습니다.
nothing-is-on-its-way = 진행 중인 배포가 없습니다
edit-the-prompt-and-press = 프롬프트를 편집하고 배포를 누르세요. 테스트를 거쳐 일부 사용자에게 먼저 적용됩니다.
packages-that-failed-their-inspection = 지난 하루 동안 묶음 { $count }개가 검수에 실패했습니다. 더 진행하기 전에 확인하세요.

## pages/prompt/snippets

no-snippets-yet = 아직 스니펫이 없습니다
write-prompts-snippets-tone-md = `prompts/snippets/tone.md` 파일을 작성하고 프롬프트에 `{"{"}% include "snippets/tone.md" %{"}"}` 구문을 넣은 뒤, 동결하고 푸시하세요.
text-that-prompts-share-each = 여러 프롬프트가 공유하는 텍스트입니다. 각 버전은 동결 당시의 사본을 유지합니다.
only-earlier-versions-use-it = 이전 버전에서만 사용합니다.
live-in = 라이브 범위
its-copy = 사본
this-text = 이 텍스트
another-text = 다른 텍스트
not-live = 라이브 아님

## pages/prompt/suite

tests-of-key = { $key } 테스트
the-suite-now-has-cases = 이제 스위트의 케이스는 { $case_count }건입니다.
the-file-replaced-earlier-case = {" "}입력이 같은 이전 케이스 { $removed_cases }건을 이 파일로 대체했습니다.
but-none-of-this-files = 다만 이 파일에는 { $version } 버전에 필요한 { $names } 값을 가진 케이스가 없습니다.
the-change-waits-for-a = 이 변경은 승인 화면에서 다른 관리자의 승인을 기다립니다.
the-policy-is-saved = 정책을 저장했습니다.

## pages/prompt/versions

versions-of-key = { $key } 버전
on-the-board = 보드에서 보기

## pages/quality/overview

quality-of-key = { $key } 품질
real-traffic-in-from-to = { $from }부터 { $to }까지 { $place }의 실제 트래픽입니다.
the-guard-stopped = 가드가 { $prompt_version } 버전을 중지했습니다.
declare-monitors-in-the-prompts = 프롬프트 정책에 `monitors`를 선언하거나 애플리케이션에서 `/api/v1/scores`로 점수를 보내세요.
no-request-was-sampled-or = 표본으로 추출된 요청이 없거나 채점 모델이 점수를 내지 않았습니다. 건수는 아래에 있습니다.
no-scores-in-this-period = 이 기간에 점수가 없습니다
review-pairs = 답변 쌍 검토
all-scopes-title = 전체 범위
worst-answers-of = { $prompt_key }{ $version } 최하위 답변
up-to-50-worst-first-from = { $from }부터 { $to }까지, 나쁜 순으로 최대 50개입니다.
up-to-50-worst-first = 나쁜 순으로 최대 50개입니다.
no-answer-has-this-score = 이 점수가 매겨진 답변이 없습니다
choose-another-version-or-period = 다른 버전이나 기간을 선택하세요.
all-scores = 전체 점수
by-name-title = { $name } 기준

## pages/quality/review

the-suite-now-has-cases-so = 스위트의 케이스가 { $case_count }건이 되어 버전을 다시 평가해야 합니다. `promptgate pull` 명령으로 가져올 수 있습니다.
review-prompt-key = { $prompt_key } 검토
pairs-wait-the-in-which = { $waiting }쌍이 대기 중입니다. 버전 간 답변이 다른 { $differing }쌍을 먼저 표시합니다.
your-review-is-saved = 검토 결과를 저장했습니다.
make-that-pair-a-case = 그 답변 쌍을 케이스로 만들기
you-have-skipped-the-rest = 나머지는 모두 건너뛰었습니다
start-again = 다시 시작
no-pair-waits = 대기 중인 답변 쌍이 없습니다
shadows-canaries-and-replays-make = 답변 쌍은 섀도, 카나리, 리플레이에서 만들어집니다.
scores-and-agreement = 점수와 일치도
a-is-better = A가 더 좋음
b-is-better = B가 더 좋음
both-are-good = 둘 다 좋음
neither-is = 둘 다 나쁨
answer-a = 답변 A
answer-b = 답변 B
skip = 건너뛰기

## pages/release/actions

target-choose-a-state = target: 상태를 선택하세요
share-of-traffic-title = 트래픽 비율
drawn = 배정 단위
the-gate-blocked-the-move = 게이트가 { $target } 전환을 차단했습니다. 변경된 것은 없습니다.
the-rollback-was-refused-nothing = 롤백이 거부되었습니다. 변경된 것은 없습니다.
daily-cap-expected-a-whole = 일일 상한: 200과 같은 정수를 입력하세요
sample-title = 표본
daily-cap = 일일 상한

## pages/release/approvals

has-decided-it-already = {" "}{ $name } 님이 이미 처리했습니다.
the-review-was-refused = 검토가 거부되었습니다.{ $by }
the-traffic-has-moved-and = 트래픽은 이미 전환되었으며, 승인하든 반려하든 되돌아가지 않습니다.
an-approval-takes-effect-at = 승인하면 즉시 적용됩니다. 요청한 사람이 반려하면 철회됩니다.
moves-waivers-and-policy-changes = 전환, 면제, 정책 변경은 여기서 다른 사람의 승인을 기다립니다. 긴급 조치는 먼저 실행되고 여기서 사후 검토됩니다.
rollouts-that-need-a-person = 확인이 필요한 롤아웃
nothing-is-waiting = 대기 중인 항목이 없습니다
a-request-or-an-emergency = 요청이나 긴급 조치가 생기면 바로 여기에 표시됩니다.
requests-closed-lately = 최근 종료된 요청
reviewed-lately = 최근 검토
no-evaluation-of-this-version = 이 버전에는 유효한 평가가 없습니다.
on-traffic = 트래픽 결과
open-the-scores = 점수 열기
so-far-known = 현재까지 { $known }입니다.
no-monitor-compares-it-with = {" "}라이브 버전과 비교하는 모니터가 없습니다.
emergency-stop-of = 긴급 중지: { $stop }
open-the-stopped-version = 중지된 버전 열기
approve = 승인
reject = 반려
a-rejection-needs-a-reason = {" "}반려하려면 사유가 필요합니다.

## pages/release/board

traffic-of-all-prompts = 전체 프롬프트 트래픽
try-a-part-of-its-key = 키의 일부로 검색하거나 전체 범위를 선택해 보세요.
every-version-of-every-prompt = 모든 프롬프트의 버전과 다음 단계에 대한 게이트의 예상 판정입니다.
key-in-scope = { $key } ({ $scope })
archived = 아카이브됨
the-settings-serve = 설정에 따라 { $version } 서비스 중
nothing-is-active = ACTIVE 버전 없음
open-the-prompt = 프롬프트 열기
next-step = 다음 단계
last-change = 마지막 변경
no-failed-call = 실패한 호출 없음
of-calls-failed = 호출 { $share } 실패
inspector-failed-inspections-failed = 검수기: { $failed_inspections }건 실패
in-the-last-24-hours = 최근 24시간
record-only = 기록 전용
the-rest = 나머지
copies-only = 복사본만
in-the-last-hour = 최근 1시간 { $count }건
changed = 변경

## pages/release/detail

all-of-this-prompt = 이 프롬프트 전체
compare-with-live-live = 라이브 { $live } 버전과 비교
serves-here-inherited = 상속받아 서비스 중
history-of-this-version = 이 버전의 이력
switch = 이동
restore = 복원
its-releases-serve-again-as = 릴리스가 이전 상태 그대로 다시 서비스됩니다.
archive = 아카이브
every-request-for-it-is = 복원할 때까지 모든 범위에서 이 프롬프트의 요청이 거부됩니다.
the-whole-prompt = 프롬프트 전체 { $verb }

## pages/release/history

every-move-applied-or-refused = 적용되거나 거부된 모든 전환을 누가, 언제, 왜 결정했는지 보여 줍니다.
entries = 항목
what-was-live-at = 특정 시점의 라이브 버전
nothing-the-prompt-was-archived = 없습니다. 프롬프트가 아카이브된 상태였습니다.
nothing-title = 없습니다.
at-canary = {" "}({ $canary })
live-in-at = { $at } 시점 { $registry_scope }의 라이브 버전

## pages/release/stop

stop-prompt-key-prompt-version = { $prompt_key } { $prompt_version } 중지
was-itself-stopped-before = { $to } 버전도 이전에 중지된 적이 있습니다.
stop-it-now = 지금 중지
what-will-change = 변경될 내용
there-is-no-usual-version = 기본으로 되돌아갈 버전이 없습니다. 여기에 선택할 버전이 없다면 이 버전은 서비스 중이 아니거나 지금까지 서비스한 유일한 버전입니다. 버전 페이지에서 프롬프트 전체를 아카이브할 수 있습니다.
the-canarys-traffic-goes-back = 카나리 트래픽({ $canary })은 { $to } 버전으로 돌아가며, 그 버전은 ACTIVE로 유지됩니다.
becomes-active-again-and-gets = { $to } 버전이 다시 ACTIVE가 되어 { $from } 버전의 트래픽을 받습니다.
this-holds-in-every-scope = 자체 릴리스가 없는 모든 범위에 적용됩니다.
this-holds-in-alone = { $registry_scope } 범위에만 적용됩니다.
is-deprecated-at-once-also = { $from } 버전은 즉시 DEPRECATED가 되며, 이 버전에 고정된 이벤트에도 적용됩니다.
a-second-admin-reviews-the = 다른 관리자가 중지를 사후 검토합니다.

## pages/rollout/detail

rollout-of-rollout = { $rollout } 롤아웃
promote-resize-or-roll-back = 승격, 비율 조정, 롤백
the-guards-move-to-was = 가드의 { $target } 전환이 거부되었습니다. 계속 재시도합니다.
each-requester-whose-first-failure = 요청자별(첫 실패만 증거로 반영)
each-conversation-whose-first-failure = 대화별(첫 실패만 증거로 반영)
new-in-each-arm-and = 그룹마다 신규 { $samples } 수 { $count } 이상, { $min_time } 경과
a-person-is-asked-once = 한 단계에서 { $deadline } 동안 대기하면 사람에게 확인 요청
by-itself-once-its-failure = 라이브 버전과의 실패율 차이가 { $margin }%p 이내로 확인되고 모든 모니터가 더 나쁘지 않다고 판정하면 자동 승격
a-step-needs = 단계 통과 조건
ended = 종료
reports-since = 종료 후 보고
rules = 규칙
latency-limit = 지연 시간 한도

## pages/rollout/list

the-guard-watches-each-canary = 가드는 각 카나리를 감시해 라이브 버전보다 나쁘면 중지하고, 단계적으로 확대할 수도 있습니다.
no-rollout-yet = 아직 롤아웃이 없습니다
press-ship-on-a-prompts = 프롬프트 페이지에서 배포를 누르거나 `promptgate ship KEY -m TEXT` 명령을 실행하세요.
shadows = 섀도
finished = 완료

## routes

this-route-does-not-take = 이 라우트는 해당 메서드를 지원하지 않습니다
