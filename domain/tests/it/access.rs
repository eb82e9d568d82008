use domain::Timestamp;
use domain::access::Permission::*;
use domain::access::{Denied, NewToken, Password, Permission, Principal, Role, TokenScope};
use serde_json::json;

use crate::support::*;

fn principal(role: Role, token: Option<NewToken>) -> Principal {
    Principal { grants: Vec::new(), user: parse("ada"), role, token }
}

#[test]
fn a_principal_may_do_what_both_its_role_and_its_token_allow() {
    const ALL: &[Permission] = &[Read, Follow, Publish, Administer, Serve];
    let table: [(Role, Option<TokenScope>, &[Permission]); 8] = [
        (Role::Admin, None, ALL),
        (Role::Admin, Some(TokenScope::Admin), ALL),
        (Role::Admin, Some(TokenScope::Publish), &[Follow, Publish]),
        (Role::Admin, Some(TokenScope::Runtime), &[Serve]),
        (Role::Auditor, None, &[Read, Follow]),
        (Role::Auditor, Some(TokenScope::Admin), &[Read, Follow]),
        (Role::Auditor, Some(TokenScope::Publish), &[Follow]),
        (Role::Auditor, Some(TokenScope::Runtime), &[]),
    ];
    for (role, scope, expected) in table {
        let principal = principal(role, scope.map(NewToken::unrestricted));
        let allowed: Vec<_> = ALL.iter().copied().filter(|&p| principal.may(p)).collect();
        assert_eq!(allowed, expected, "{role} with {scope:?}");
    }
}

#[test]
fn a_tied_token_reaches_only_its_scope_and_keys() {
    let token = json!({ "scope": "runtime", "registryScope": "acme", "promptKeys": [KEY] });
    let tied = principal(Role::Admin, Some(typed(token)));
    let (key, other) = (parse(KEY), parse("triage/other"));
    assert_eq!(tied.runtime_scope(&key, None), Ok(parse("acme")));
    assert_eq!(tied.runtime_scope(&key, Some(&parse("acme"))), Ok(parse("acme")));
    assert_eq!(tied.runtime_scope(&key, Some(&parse(GLOBAL))), Err(Denied::Scope(parse(GLOBAL))));
    assert_eq!(tied.runtime_scope(&other, None), Err(Denied::Key(other.clone())));

    let free = principal(Role::Admin, Some(NewToken::unrestricted(TokenScope::Runtime)));
    assert_eq!(free.runtime_scope(&other, None), Ok(parse(GLOBAL)));
    assert_eq!(free.runtime_scope(&other, Some(&parse("eu"))), Ok(parse("eu")));
}

#[test]
fn a_token_is_refused_if_it_would_not_do_what_it_says() {
    let check = |token, owner| typed::<NewToken>(token).validate(owner, Timestamp::from_micros(0));
    assert_eq!(check(json!({ "scope": "runtime", "promptKeys": [KEY] }), Role::Admin), Ok(()));
    assert_eq!(check(json!({ "scope": "admin" }), Role::Auditor), Ok(()));
    let tied = check(json!({ "scope": "publish", "promptKeys": [KEY] }), Role::Admin);
    assert_says(tied.unwrap_err(), "only a runtime token");
    assert_says(check(json!({ "scope": "runtime" }), Role::Auditor).unwrap_err(), "only reads");
    for end in ["1970-01-01T00:00:00Z", "1980-01-01T00:00:00Z"] {
        let token = json!({ "scope": "admin", "expiresAt": end });
        assert_says(check(token, Role::Admin).unwrap_err(), "within 3650 days");
    }
    for name in ["two\nlines".to_owned(), "비".repeat(81)] {
        let token = json!({ "scope": "admin", "name": name });
        assert_says(check(token, Role::Admin).unwrap_err(), "one line of up to 80");
    }
}

#[test]
fn a_password_is_measured_in_characters_and_never_printed() {
    let of_length = |chars| Password::try_from("비".repeat(chars));
    assert_eq!([14, 15, 256, 257].map(|n| of_length(n).is_ok()), [false, true, true, false]);
    assert_eq!(format!("{:?}", of_length(15).unwrap()), "Password(..)");
}

fn rules() -> domain::access::RoleRules {
    let rules = serde_json::json!({
        "claim": "realm.roles", "admin": ["it"], "releaser": ["billing-leads"], "editor": ["support", "writers"],
        "grants": { "billing-leads": { "key-prefixes": ["billing/"] }, "support": { "key-prefixes": ["support/"], "read-text": true } },
    });
    serde_json::from_value(rules).unwrap()
}

fn member(groups: serde_json::Value) -> Option<Principal> {
    let claims = serde_json::json!({ "realm": { "roles": groups } });
    let (role, grants) = rules().access_of(claims.as_object().unwrap())?;
    Some(Principal { user: "kim".parse().unwrap(), role, grants, token: None })
}

#[test]
fn each_group_gives_its_own_role_on_its_own_prompts() {
    let kim = member(serde_json::json!(["support", "billing-leads"])).unwrap();
    for (key, allowed) in [
        ("billing/a", [true, true, false]),
        ("support/a", [true, false, true]),
        ("other", [false; 3]),
    ] {
        let may = |permission| kim.authorize(permission, Some(&key.parse().unwrap()), None).is_ok();
        assert_eq!([Edit, Release, ReadText].map(may), allowed, "{key}");
    }
    assert_eq!(member("it".into()).unwrap().role, Role::Admin);
}

#[test]
fn someone_whom_no_rule_names_gets_nothing() {
    for groups in
        [serde_json::json!([]), serde_json::json!(["IT", "i"]), "it support".into(), true.into()]
    {
        assert_eq!(member(groups), None);
    }
}
