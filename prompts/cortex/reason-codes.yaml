# The system text lists these for the model; change the two together.
field: reasonCodes
codes:
  MATCHES_BASELINE:
    cites: [SameAsBaseline, DeviationsFromBaseline]
    when: usual and not deviations
  NO_BASELINE:
    cites: [BaselineStatus, DeviationsFromBaseline, Unknown]
    when: not (usual or deviations)
  UNUSUAL_TIME:
    cites: [DeviationsFromBaseline, Time]
    when: "'time' in deviations or 'day' in deviations"
  UNUSUAL_NETWORK:
    cites: [DeviationsFromBaseline, Network]
    when: odd_network
  UNUSUAL_DEVICE:
    cites: [DeviationsFromBaseline, Device]
    when: odd_device
  UNUSUAL_LOGIN:
    cites: [DeviationsFromBaseline, LoginMethod]
    when: odd_login
  UNUSUAL_TARGET:
    cites: [DeviationsFromBaseline, Target]
    when: odd_target
  UNUSUAL_ACTION:
    cites: [DeviationsFromBaseline, Action]
    when: odd_action
  UNUSUAL_SIZE:
    cites: [DeviationsFromBaseline, Size]
    when: "'size' in deviations"
  SENSITIVE_RESOURCE:
    cites: [ResourceClass]
    when: request.resourceClass in ['SENSITIVE', 'CRITICAL']
  LOW_IMPACT:
    cites: [ResourceClass]
    when: request.resourceClass in ['PUBLIC', 'INTERNAL']
  CHALLENGE_PASSED:
    cites: [ChallengeVerified]
    when: session.challengeVerified
  FAILED_LOGINS:
    cites: [FailedLogins]
    when: session.failedLogins > 0
  FAILED_MFA:
    cites: [MfaFailures]
    when: session.mfaFailures > 0
  REQUEST_BURST:
    cites: [RecentRequests]
    when: session.requestsLastMinute >= 30
  REPEATED_DENIALS:
    cites: [RecentDenied]
    when: session.recentDenied > 1
  POLICY_SATISFIED:
    cites: [PolicySatisfied, Policy]
    when: policy.satisfied
  POLICY_NOT_SATISFIED:
    cites: [PolicySatisfied, Policy]
    when: not policy.satisfied
  APPROVED:
    cites: [Approval]
    when: work.approval | trim | lower not in ['', 'none']
  ASSIGNED:
    cites: [Assignment]
    when: work.assignment | trim | lower not in ['', 'none']
  OPEN_TICKET:
    cites: [Ticket]
    when: work.ticket | trim | lower not in ['', 'none']
  ON_CALL:
    cites: [OnCall]
    when: on_call
  DECLARED_TRAVEL:
    cites: [Travel]
    when: travelling
  BREAK_GLASS:
    cites: [BreakGlass]
    when: work.breakGlass
  OUTSIDE_ROLE:
    cites: [RoleScope]
    when: not policy.withinRole
  IMPOSSIBLE_MOVEMENT:
    cites: [Movement]
    when: impossible_move
  SESSION_DEVICE_CHANGED:
    cites: [SessionDeviceChange]
    when: request.device != session.firstDevice
  SESSION_NETWORK_CHANGED:
    cites: [SessionNetworkChange]
    when: request.network != session.firstNetwork
  SUSPECT_CLIENT:
    cites: [ClientSignals]
    when: signals.client
  CONFLICTING_DATA:
    cites: [DataConflicts]
    when: signals.conflicts
  BLOCKED_USER:
    cites: [BlockedUser]
    when: signals.blockedUser
  THREAT_MATCH:
    cites: [ThreatMatch]
    when: signals.threatMatches
  PAST_ALLOWED:
    cites: [PastRecord, PastRecordCounts]
    when: "'ALLOW' in decisions"
  PAST_BLOCKED:
    cites: [PastRecord, PastRecordCounts]
    when: "'BLOCK' in decisions"
  PAST_DENIED:
    cites: [PastDeniedDecision]
  MISSING_EVIDENCE:
    cites: [Unknown]
  # Only the fallback answer gives this one.
  MINIMUM_ACTION_FALLBACK: {}
