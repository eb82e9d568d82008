//! The account of someone whom the identity provider has vouched for.

use domain::access::{
    AccountEdit, AccountKind, EventKind, Role, RoleRules, User, UserStatus, names_for,
};
use domain::{Digest, Object};

use super::accounts::{Accounts, LOCK};
use crate::platform::{Error, Result};
use crate::store::{self, Tx};

impl Accounts {
    /// Makes the account, or brings it in line with the claims, even where that takes all away.
    pub(super) async fn follow_claims(
        &self,
        subject: Digest,
        claims: &Object,
        rules: &RoleRules,
    ) -> Result<User> {
        let mut tx = self.database.write(LOCK).await?;
        let known = store::accounts::by_subject(&mut tx, subject).await?;
        if known.as_ref().is_some_and(|user| !user.is_active()) {
            return Err(Error::forbidden(
                "USER_DISABLED",
                "an admin has disabled your account here",
            ));
        }
        let Some((role, grants)) = rules.access_of(claims) else {
            if let Some(user) = known.filter(|it| !it.role.has_grants() || !it.grants.is_empty()) {
                let nothing = User { role: Role::Editor, grants: Vec::new(), ..user };
                self.record(&mut tx, nothing, EventKind::RoleWithdrawn, None).await?;
                tx.commit().await?;
            }
            let message =
                format!("no rule here gives you a role by your `{}`; ask an admin", rules.claim);
            return Err(Error::forbidden("NO_ROLE", message));
        };
        let user = match known {
            Some(user) if (user.role, &user.grants) == (role, &grants) => user,
            Some(user) => {
                let kind = match user.role == role {
                    true => EventKind::GrantsChanged,
                    false => AccountEdit::Role(role).kind(),
                };
                self.record(&mut tx, User { role, grants, ..user }, kind, None).await?
            }
            None => {
                let new = names_for(claims).map(|name| User {
                    name,
                    kind: AccountKind::Oidc,
                    role,
                    grants: grants.clone(),
                    status: UserStatus::Active,
                    created_by: None,
                    created_at: self.clock.now(),
                    last_login_at: None,
                    generation: 0,
                });
                self.add_first_free(&mut tx, new, subject).await?
            }
        };
        tx.commit().await.map(|()| user)
    }

    async fn add_first_free(
        &self,
        tx: &mut Tx,
        users: impl Iterator<Item = User>,
        subject: Digest,
    ) -> Result<User> {
        for user in users {
            if store::accounts::add_user(tx, &user, "", Some(subject)).await? {
                self.log(tx, &user.name, (EventKind::Created, user.access()), None).await?;
                return Ok(user);
            }
        }
        Err(Error::conflict("USER_EXISTS", "no free user name could be made of your claims"))
    }
}
