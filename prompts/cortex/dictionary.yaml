# Every line that the user message of cortex.security-decision may hold.
layout: v20-dictionary-blocks
unavailable: unavailable

# What the expressions and rules read. Other values are held to their entries' patterns.
context-schema:
  $schema: "http://json-schema.org/draft-07/schema#"
  definitions:
    # Lists are drawn with commas between their items, so an item cannot hold one.
    label: { type: string, maxLength: 200, pattern: '^[^,\s][^,]*$' }
    labels: { type: array, items: { $ref: "#/definitions/label" } }
    count: { type: integer, minimum: 0 }
    time: { type: string, format: date-time }
    action: { enum: [READ, WRITE, EXPORT, DELETE, ADMIN, EXECUTE, UNKNOWN] }
    decision: { enum: [ALLOW, CHALLENGE, ESCALATE, BLOCK] }
    records:
      type: array
      maxItems: 500
      items:
        type: object
        required: [time, target, decision]
        properties:
          time: { $ref: "#/definitions/time" }
          decision: { $ref: "#/definitions/decision" }
  type: object
  required: [request]
  properties:
    request:
      type: object
      required: [time, action, target]
      properties:
        time: { $ref: "#/definitions/time" }
        action: { $ref: "#/definitions/action" }
        target: { $ref: "#/definitions/label" }
        rows: { $ref: "#/definitions/count" }
        resourceClass: { enum: [PUBLIC, INTERNAL, SENSITIVE, CRITICAL] }
        network: { $ref: "#/definitions/label" }
        device: { $ref: "#/definitions/label" }
    baseline:
      type: object
      properties:
        status: { enum: [ESTABLISHED, PROVISIONAL, NEW_USER] }
        observations: { $ref: "#/definitions/count" }
        observedDays: { $ref: "#/definitions/count" }
        hours: { type: array, items: { type: integer, minimum: 0, maximum: 23 } }
        days: { type: array, items: { enum: [Mon, Tue, Wed, Thu, Fri, Sat, Sun] } }
        networks: { $ref: "#/definitions/labels" }
        devices: { $ref: "#/definitions/labels" }
        loginMethods: { $ref: "#/definitions/labels" }
        targets: { $ref: "#/definitions/labels" }
        actions: { type: array, items: { $ref: "#/definitions/action" } }
        maxExportRows: { $ref: "#/definitions/count" }
        requestsPerMinute: { type: number, minimum: 0 }
        sessionMinutes: { $ref: "#/definitions/count" }
    session:
      type: object
      properties:
        ageMinutes: { $ref: "#/definitions/count" }
        loginMethod: { $ref: "#/definitions/label" }
        challengeVerified: { type: boolean }
        failedLogins: { $ref: "#/definitions/count" }
        mfaFailures: { $ref: "#/definitions/count" }
        requestsLastMinute: { $ref: "#/definitions/count" }
        passwordAgeDays: { $ref: "#/definitions/count" }
        recentDenied: { $ref: "#/definitions/count" }
        firstDevice: { $ref: "#/definitions/label" }
        firstNetwork: { $ref: "#/definitions/label" }
    policy:
      type: object
      properties:
        satisfied: { type: boolean }
        withinRole: { type: boolean }
    work:
      type: object
      properties:
        approval: { type: string }
        assignment: { type: string }
        ticket: { type: string }
        onCall: { type: boolean }
        travel: { type: string }
        breakGlass: { type: boolean }
    signals:
      type: object
      properties:
        kmFromLastLogin: { type: number, minimum: 0 }
        minutesSinceLastLogin: { type: integer, minimum: 0 }
        client: { type: array }
        conflicts: { type: array }
        blockedUser: { type: boolean }
        threatMatches: { type: array }
    past:
      type: object
      properties:
        records: { $ref: "#/definitions/records" }
    firstPass:
      type: object
      properties:
        action: { $ref: "#/definitions/decision" }
        newRecords: { $ref: "#/definitions/records" }
    unavailable: { type: object }

facts:
  # Each `odd_` fact is true, false, or not known if either side of the comparison is missing.
  learned: baseline.status in ['ESTABLISHED', 'PROVISIONAL'] or none
  odd_time: learned and request.time | hour not in baseline.hours
  odd_day: learned and request.time | weekday not in baseline.days
  odd_network: learned and request.network not in baseline.networks
  odd_device: learned and request.device not in baseline.devices
  odd_login: learned and session.loginMethod not in baseline.loginMethods
  odd_target: learned and request.target not in baseline.targets
  odd_action: learned and request.action not in baseline.actions
  odd_size: learned and request.rows > baseline.maxExportRows if request.action == 'EXPORT'
  aspects: >-
    {'time': odd_time | default(none), 'day': odd_day | default(none),
    'network': odd_network | default(none), 'device': odd_device | default(none),
    'login': odd_login | default(none), 'target': odd_target | default(none),
    'action': odd_action | default(none), 'size': odd_size | default(none)} | items | list
  deviations: aspects | selectattr('1', 'true') | map('first') | list
  usual: aspects | selectattr('1', 'false') | map('first') | list
  # Being on call explains the time and the day, and a declared journey the network.
  on_call: work.onCall is true
  travelling: work.travel | trim | lower not in ['', 'none']
  unexplained: >-
    deviations | select('in', ['device']
    + ([] if on_call is true else ['time', 'day'])
    + ([] if travelling is true else ['network'])) | list
  decisions: past.records | map(attribute='decision') | list
  # Faster than an airliner, over more than the error of locating an address.
  impossible_move: >-
    signals.kmFromLastLogin > 300 and signals.kmFromLastLogin > 15 * signals.minutesSinceLastLogin

blocks:
  - name: USER BASELINE
    id-prefix: B
    entries:
      - name: Evidence
        meaning: How much behaviour the baseline was learned from
        expression: baseline.observations ~ ' requests over ' ~ baseline.observedDays ~ ' days'
        pattern: '[0-9]+ requests over [0-9]+ days'
        missing: line-omitted
        grade: learned
        priority: high-value
      - name: BaselineStatus
        meaning: Whether enough is known to call anything unusual
        source: baseline.status
        pattern: 'ESTABLISHED|PROVISIONAL|NEW_USER'
        missing: always-present
        grade: learned
        priority: required
      - name: UsualHours
        meaning: The hours in which the user works, in the time zone of the request
        source: baseline.hours
        pattern: 'none|(([0-9]{1,2})(, )?)+'
        missing: rendered-value
        missing-text: not learned
        grade: learned
        priority: high-value
      - name: UsualDays
        meaning: The days on which the user works
        source: baseline.days
        pattern: 'none|((Mon|Tue|Wed|Thu|Fri|Sat|Sun)(, )?)+'
        missing: rendered-value
        missing-text: not learned
        grade: learned
        priority: high-value
      - name: UsualNetworks
        meaning: The networks from which the user connects
        source: baseline.networks
        pattern: '.+'
        missing: rendered-value
        missing-text: not learned
        grade: learned
        priority: high-value
      - name: UsualDevices
        meaning: The devices that the user works on
        source: baseline.devices
        pattern: '.+'
        missing: rendered-value
        missing-text: not learned
        grade: learned
        priority: high-value
      - name: UsualLoginMethods
        meaning: How the user signs in
        source: baseline.loginMethods
        pattern: '.+'
        missing: rendered-value
        missing-text: not learned
        grade: learned
        priority: high-value
      - name: UsualTargets
        meaning: The resources that the user opens
        source: baseline.targets
        pattern: '.+'
        missing: rendered-value
        missing-text: not learned
        grade: learned
        priority: high-value
      - name: UsualActions
        meaning: What the user does with them
        source: baseline.actions
        pattern: 'none|((READ|WRITE|EXPORT|DELETE|ADMIN|EXECUTE|UNKNOWN)(, )?)+'
        missing: rendered-value
        missing-text: not learned
        grade: learned
        priority: high-value
      - name: UsualResourceClass
        meaning: The highest class that the user often reaches
        source: baseline.resourceClass
        pattern: 'PUBLIC|INTERNAL|SENSITIVE|CRITICAL'
        missing: rendered-value
        missing-text: not learned
        grade: learned
        priority: high-value
      - name: UsualExportSize
        meaning: The largest export that is still ordinary for the user
        expression: "'up to ' ~ baseline.maxExportRows ~ ' rows'"
        pattern: 'up to [0-9]+ rows'
        missing: rendered-value
        missing-text: not learned
        grade: learned
        priority: high-value
      - name: UsualRequestRate
        meaning: The pace of the user at work
        expression: baseline.requestsPerMinute ~ ' a minute'
        pattern: '[0-9.]+ a minute'
        missing: line-omitted
        grade: learned
        priority: supporting
      - name: UsualSessionLength
        meaning: How long the user stays signed in
        expression: baseline.sessionMinutes ~ ' minutes'
        pattern: '[0-9]+ minutes'
        missing: line-omitted
        grade: learned
        priority: supporting
      - name: UsualPrivilegedActions
        meaning: Administration that is part of the routine
        source: baseline.privilegedActions
        pattern: '.+'
        missing: line-omitted
        grade: learned
        priority: supporting
      - name: SeasonalPattern
        meaning: Work that returns with the calendar
        source: baseline.seasonalPattern
        pattern: '.+'
        missing: line-omitted
        grade: learned
        priority: supporting
      - name: KnownRareTasks
        meaning: Tasks that are rare but were found legitimate
        source: baseline.rareTasks
        pattern: '.+'
        missing: line-omitted
        grade: learned
        priority: supporting
      - name: WorkProfile
        meaning: The work of the user in a phrase
        source: baseline.workProfile
        pattern: '.+'
        missing: line-omitted
        grade: learned
        priority: supporting
      - name: PeerReference
        meaning: What colleagues do, for a user with little history
        source: baseline.peerReference
        pattern: '.+'
        missing: line-omitted
        grade: learned
        priority: supporting

  - name: SESSION
    id-prefix: S
    entries:
      - name: SessionAge
        meaning: The time since sign-in
        expression: session.ageMinutes ~ ' minutes'
        pattern: '[0-9]+ minutes'
        missing: line-omitted
        grade: host
        priority: high-value
      - name: LoginMethod
        meaning: How this session was opened
        source: session.loginMethod
        pattern: '.+'
        missing: always-present
        grade: host
        priority: required
      - name: ChallengeVerified
        meaning: Whether a second factor was passed in this session
        source: session.challengeVerified
        pattern: 'yes|no'
        missing: always-present
        grade: host
        priority: required
      - name: RecentMfaElsewhere
        meaning: Whether one was lately passed in another session
        source: session.recentMfaElsewhere
        pattern: 'yes|no'
        missing: line-omitted
        grade: host
        priority: supporting
      - name: FailedLogins
        meaning: Wrong passwords ahead of this session
        source: session.failedLogins
        pattern: '[0-9]+'
        missing: unknown-block
        grade: host
        priority: required
      - name: MfaFailures
        meaning: Second factors that failed in or ahead of this session
        source: session.mfaFailures
        pattern: '[0-9]+'
        missing: unknown-block
        grade: host
        priority: required
      - name: RequestsInSession
        meaning: Requests since sign-in
        source: session.requests
        pattern: '[0-9]+'
        missing: unknown-block
        grade: host
        priority: required
      - name: RecentRequests
        meaning: The present pace
        expression: session.requestsLastMinute ~ ' in the last minute'
        pattern: '[0-9]+ in the last minute'
        missing: unknown-block
        grade: host
        priority: required
      - name: ConcurrentSessions
        meaning: Other sessions that the user has open
        source: session.concurrentSessions
        pattern: '[0-9]+'
        missing: line-omitted
        grade: host
        priority: high-value
      - name: PasswordAge
        meaning: The time since the password was changed
        expression: session.passwordAgeDays ~ ' days'
        pattern: '[0-9]+ days'
        missing: line-omitted
        grade: host
        priority: supporting
      - name: RecentSensitiveAccess
        meaning: Sensitive resources opened in the last hour
        source: session.recentSensitiveAccess
        pattern: '[0-9]+'
        missing: line-omitted
        grade: host
        priority: high-value
      - name: RecentDenied
        meaning: Requests refused in the last hour
        source: session.recentDenied
        pattern: '[0-9]+'
        missing: unknown-block
        grade: host
        priority: required

  - name: REQUEST
    id-prefix: R
    note: "'time zone ' ~ request.time | zone"
    entries:
      - name: Subject
        meaning: Who asks
        source: request.subject
        pattern: '.+'
        missing: always-present
        grade: host
        priority: high-value
      - name: Roles
        meaning: The roles that the user holds
        source: request.roles
        pattern: '.+'
        missing: always-present
        grade: host
        priority: required
      - name: Permissions
        meaning: What those roles grant
        source: request.permissions
        pattern: '.+'
        missing: unknown-block
        grade: host
        priority: required
      - name: Time
        meaning: When the request came, by the clock of the user
        expression: request.time | weekday ~ ' ' ~ request.time | clock
        pattern: '(Mon|Tue|Wed|Thu|Fri|Sat|Sun) [0-9]{2}:[0-9]{2}'
        missing: always-present
        grade: computed
        priority: required
      - name: Action
        meaning: What the request would do
        source: request.action
        pattern: 'READ|WRITE|EXPORT|DELETE|ADMIN|EXECUTE|UNKNOWN'
        missing: always-present
        grade: host
        priority: required
      - name: Target
        meaning: The resource that it would do it to
        source: request.target
        pattern: '.+'
        missing: always-present
        grade: host
        priority: required
      - name: Size
        meaning: How much data it would touch
        expression: request.rows ~ ' rows'
        pattern: '[0-9]+ rows'
        missing: rendered-value
        missing-text: not stated
        grade: host
        priority: required
      - name: ResourceClass
        meaning: How much harm a misuse of the resource could do
        source: request.resourceClass
        pattern: 'PUBLIC|INTERNAL|SENSITIVE|CRITICAL'
        missing: unknown-block
        grade: host
        priority: required
      - name: Network
        meaning: Where the request came from
        source: request.network
        pattern: '.+'
        missing: always-present
        grade: host
        priority: required
      - name: Device
        meaning: What it was sent with
        source: request.device
        pattern: '.+'
        missing: always-present
        grade: host
        priority: required

  - name: DECISION FACTS
    id-prefix: F
    entries:
      - name: DeviationsFromBaseline
        meaning: What was compared with the baseline, and differs
        expression: deviations if deviations or usual
        pattern: 'none|((time|day|network|device|login|target|action|size)(, )?)+'
        missing: rendered-value
        missing-text: not comparable
        grade: computed
        priority: required
      - name: SameAsBaseline
        meaning: What was compared with the baseline, and agrees
        expression: usual if deviations or usual
        pattern: 'none|((time|day|network|device|login|target|action|size)(, )?)+'
        missing: rendered-value
        missing-text: not comparable
        grade: computed
        priority: required
      - name: Policy
        meaning: What the organisation requires for this resource
        source: policy.requirement
        pattern: '.+'
        missing: unknown-block
        grade: host
        priority: required
      - name: PolicySatisfied
        meaning: Whether the request meets that requirement
        source: policy.satisfied
        pattern: 'yes|no'
        missing: unknown-block
        grade: host
        priority: required
      - name: Approval
        meaning: An approval that covers the request, or none
        source: work.approval
        pattern: '.+'
        missing: unknown-block
        grade: host
        priority: required
      - name: Assignment
        meaning: A duty that ties the user to the target, or none
        source: work.assignment
        pattern: '.+'
        missing: unknown-block
        grade: host
        priority: required
      - name: Ticket
        meaning: An open ticket that calls for the request, or none
        source: work.ticket
        pattern: '.+'
        missing: unknown-block
        grade: host
        priority: required
      - name: OnCall
        meaning: Whether the user is on call now
        source: work.onCall
        pattern: 'yes|no'
        missing: unknown-block
        grade: host
        priority: required
      - name: Travel
        meaning: A declared journey that is under way, or none
        source: work.travel
        pattern: '.+'
        missing: unknown-block
        grade: host
        priority: required
      - name: RepeatInSession
        meaning: How often this session has made the same request
        source: session.repeats
        pattern: '[0-9]+'
        missing: line-omitted
        grade: host
        priority: required
      - name: RoleScope
        meaning: Whether the request belongs to the work of the role
        expression: "'inside' if policy.withinRole else 'outside'"
        pattern: 'inside|outside'
        missing: unknown-block
        grade: computed
        priority: required
      - name: RecentPermissionChanges
        meaning: Rights that the user lately gained or lost
        source: policy.recentChanges
        pattern: '.+'
        missing: line-omitted
        grade: host
        priority: required
      - name: TemporaryElevation
        meaning: Rights that the user holds for a limited time
        source: policy.elevation
        pattern: '.+'
        missing: line-omitted
        grade: host
        priority: required
      - name: AuthorizationEffect
        meaning: What the access rules alone would answer
        source: policy.effect
        pattern: 'PERMIT|DENY'
        missing: unknown-block
        grade: host
        priority: required
      - name: DataConflicts
        meaning: Where the sources disagree with each other
        source: signals.conflicts
        pattern: '.+'
        missing: line-omitted
        grade: host
        priority: required
      - name: Movement
        meaning: The distance and time from the last sign-in
        expression: >-
          signals.kmFromLastLogin ~ ' km in ' ~ signals.minutesSinceLastLogin ~ ' minutes, '
          ~ ('impossible' if impossible_move else 'possible')
        pattern: '[0-9.]+ km in [0-9]+ minutes, (im)?possible'
        missing: line-omitted
        grade: computed
        priority: required
      - name: SessionDeviceChange
        meaning: Whether the device has changed since sign-in
        expression: request.device != session.firstDevice
        pattern: 'yes|no'
        missing: line-omitted
        grade: computed
        priority: required
      - name: SessionNetworkChange
        meaning: Whether the network has changed since sign-in
        expression: request.network != session.firstNetwork
        pattern: 'yes|no'
        missing: line-omitted
        grade: computed
        priority: required
      - name: ClientSignals
        meaning: Signs that the client is a script or is disguised
        source: signals.client
        pattern: '.+'
        missing: line-omitted
        grade: inferred
        priority: required
      - name: BlockedUser
        meaning: Whether the account is under a block
        source: signals.blockedUser
        pattern: 'yes|no'
        missing: line-omitted
        grade: host
        priority: required
      - name: BreakGlass
        meaning: Whether emergency access was declared
        source: work.breakGlass
        pattern: 'yes|no'
        missing: line-omitted
        grade: host
        priority: required
      - name: PeerCohort
        meaning: How common the request is among people of the same role
        source: signals.peerCohort
        pattern: '.+'
        missing: line-omitted
        grade: learned
        priority: supporting
      - name: Delegation
        meaning: For whom, and to what end, an agent acts
        source: work.delegation
        pattern: '.+'
        missing: line-omitted
        grade: host
        priority: required
      - name: ThreatMatch
        meaning: Known indicators of attack that the request matches
        source: signals.threatMatches
        pattern: '.+'
        missing: unknown-block
        grade: inferred
        priority: required

  - name: PAST RECORDS
    id-prefix: P
    entries:
      - name: PastRecordsState
        meaning: How many of the records that were found are drawn
        expression: >-
          [decisions | length, 5] | min ~ ' drawn of ' ~ decisions | length ~ ' found'
        pattern: '[0-5] drawn of [0-9]+ found'
        missing: line-omitted
        grade: computed
        priority: high-value
      - name: PastRecordCounts
        meaning: All records that were found, by their decision
        expression: >-
          decisions | length ~ ' in all'
          ~ ', ALLOW ' ~ decisions | select('eq', 'ALLOW') | list | length
          ~ ', CHALLENGE ' ~ decisions | select('eq', 'CHALLENGE') | list | length
          ~ ', ESCALATE ' ~ decisions | select('eq', 'ESCALATE') | list | length
          ~ ', BLOCK ' ~ decisions | select('eq', 'BLOCK') | list | length
        pattern: '[0-9]+ in all(, (ALLOW|CHALLENGE|ESCALATE|BLOCK) [0-9]+){4}'
        missing: line-omitted
        grade: computed
        priority: required
      - name: PastRecord
        meaning: Earlier requests of the user, same target first and then newest
        source: past.records
        pattern: '(?s)time [0-9]{4}-.+'
        missing: unknown-block
        grade: host
        priority: required
        list:
          cap: 5
          fields: &record
            [time, target, action, resourceClass, rows, network, device, loginMethod, decision,
             challenge, riskScore, review]
          order: &order [{ field: target, same-as: request.target }, { field: time }]
          counted-by: PastRecordsState
      - name: PastDeniedDecision
        meaning: Earlier refusals, with their grounds
        source: past.denials
        pattern: '.+'
        missing: line-omitted
        grade: host
        priority: required
        list: { cap: 3 }
      - name: SupportingCases
        meaning: Like cases of other users, which nobody has reviewed
        source: past.supportingCases
        pattern: '.+'
        missing: line-omitted
        grade: inferred
        priority: supporting
      - name: ValidatedCases
        meaning: Like cases whose outcome a person has confirmed
        source: past.validatedCases
        pattern: '.+'
        missing: line-omitted
        grade: host
        priority: required

  - name: UNKNOWN
    id-prefix: U
    entries:
      - name: Coverage
        meaning: The sources that this request brought
        expression: >-
          ['request', 'baseline' if baseline is defined, 'session' if session is defined,
          'policy' if policy is defined, 'work' if work is defined,
          'signals' if signals is defined, 'past' if past is defined] | select | list
        pattern: 'request(, [a-z]+)*'
        missing: always-present
        grade: computed
        priority: high-value
      - name: Unknown
        meaning: Whatever has no value, by the reason why
        unknowns: true

  - name: UNTRUSTED TEXT
    entries:
      - name: UntrustedText
        meaning: Text that the requester controls, such as a note or a user agent
        source: untrusted
        pattern: '(?s).*'
        missing: block-omitted
        grade: untrusted
        priority: supporting
        list: { cap: 8 }
        max-chars: 800

  - name: SECOND PASS
    pass: second
    entries:
      - name: FirstPassVerdict
        meaning: What the first pass decided
        source: firstPass.action
        pattern: 'ALLOW|CHALLENGE|ESCALATE|BLOCK'
        missing: always-present
        grade: inferred
        priority: required
      - name: NewlyKnown
        meaning: What has been found out since
        source: firstPass.newlyKnown
        pattern: '.+'
        missing: rendered-value
        missing-text: nothing
        grade: host
        priority: required
      - name: NewPastRecord
        meaning: Records that the first pass did not see
        source: firstPass.newRecords
        pattern: '(?s)time [0-9]{4}-.+'
        missing: line-omitted
        grade: host
        priority: high-value
        list: { cap: 5, fields: *record, order: *order }

same-facts:
  - says: The time is a deviation only if UsualHours lacks it, and usual only if it has it
    at: DeviationsFromBaseline
    holds: >-
      'time' not in (DeviationsFromBaseline
      if UsualHours != 'none' and Time[4:6] | int | string in UsualHours | split(', ')
      else SameAsBaseline)
  - says: The day is a deviation only if UsualDays lacks it, and usual only if it has it
    at: DeviationsFromBaseline
    holds: >-
      'day' not in (DeviationsFromBaseline
      if UsualDays != 'none' and Time[:3] in UsualDays | split(', ')
      else SameAsBaseline)
  - says: The network is a deviation only if UsualNetworks lacks it, and usual only if it has it
    at: DeviationsFromBaseline
    holds: >-
      'network' not in (DeviationsFromBaseline
      if UsualNetworks != 'none' and Network in UsualNetworks | split(', ')
      else SameAsBaseline)
  - says: The device is a deviation only if UsualDevices lacks it, and usual only if it has it
    at: DeviationsFromBaseline
    holds: >-
      'device' not in (DeviationsFromBaseline
      if UsualDevices != 'none' and Device in UsualDevices | split(', ')
      else SameAsBaseline)
  - says: The login is a deviation only if UsualLoginMethods lacks it, and usual only if it has it
    at: DeviationsFromBaseline
    holds: >-
      'login' not in (DeviationsFromBaseline
      if UsualLoginMethods != 'none' and LoginMethod in UsualLoginMethods | split(', ')
      else SameAsBaseline)
  - says: The target is a deviation only if UsualTargets lacks it, and usual only if it has it
    at: DeviationsFromBaseline
    holds: >-
      'target' not in (DeviationsFromBaseline
      if UsualTargets != 'none' and Target in UsualTargets | split(', ')
      else SameAsBaseline)
  - says: The action is a deviation only if UsualActions lacks it, and usual only if it has it
    at: DeviationsFromBaseline
    holds: >-
      'action' not in (DeviationsFromBaseline
      if UsualActions != 'none' and Action in UsualActions | split(', ')
      else SameAsBaseline)
  - says: The size is a deviation only if it is above UsualExportSize
    at: DeviationsFromBaseline
    holds: >-
      'size' not in DeviationsFromBaseline or Size[:-5] | int > UsualExportSize[6:-5] | int
  - says: As many records are counted as were found
    at: PastRecordCounts
    holds: >-
      PastRecordsState is endingwith(' of ' ~ PastRecordCounts | split(' ') | first ~ ' found')
