# With no `mode` here, a freeze takes it from the settings, as it does each of the `defaults`.
field: action
order: [ALLOW, CHALLENGE, ESCALATE, BLOCK]
fallback:
  action: ESCALATE
  reasonCodes: [{ code: MINIMUM_ACTION_FALLBACK, fact: "" }]
  reason: The model stayed below the minimum action, so a person must decide.
  riskScore: null
  confidence: null
  mitre: null
rules:
  identity:
    code: MIN_P1_IDENTITY_DEVIATION
    action: CHALLENGE
    defaults: { enabled: true, min-deviations: 2, min-resource-class: SENSITIVE }
    # A class that is misspelt in the settings excuses none, so the rule errs towards firing.
    when: >-
      unexplained | length >= rule.min_deviations and request.resourceClass not in
      {'INTERNAL': ['PUBLIC'], 'SENSITIVE': ['PUBLIC', 'INTERNAL'],
      'CRITICAL': ['PUBLIC', 'INTERNAL', 'SENSITIVE']}[rule.min_resource_class | upper]
      | default([])
  new-device-export:
    code: MIN_P2_NEW_DEVICE_OR_NETWORK_EXPORT
    action: CHALLENGE
    defaults: { enabled: true }
    when: >-
      request.action == 'EXPORT' and request.resourceClass in ['SENSITIVE', 'CRITICAL']
      and ('device' in unexplained or 'network' in unexplained)
  policy-satisfaction:
    code: MIN_P3_POLICY_NOT_SATISFIED
    defaults: { enabled: true, action: ESCALATE }
    when: policy.satisfied is false
