//! SEAL_INTEGRITY and BUNDLE_TRACE: whether the package is what it says it is.

use engine::bundle::Manifest;
use engine::select::Source;

use super::result::Findings;
use super::{Check, HASHES_ONLY};
use crate::evidence::Package;

pub(super) fn check_seal(package: &Package, logged: bool, report: &mut Findings) {
    let check = Check::SealIntegrity;
    report.require(check, logged, "the stored package is not the one that the signed log holds");
    let id = package.own_id();
    report.require(check, id == package.package_id, "the package's id is another request's");
    match &package.content {
        Some(content) => {
            let sound = package.hashes == Some(content.hashes());
            report.require(check, sound, "the content does not give the sealed hashes")
        }
        None => report.unverifiable(check, HASHES_ONLY),
    };
}

pub(super) fn check_trace(package: &Package, manifest: Option<&Manifest>, report: &mut Findings) {
    let (check, descriptor) = (Check::BundleTrace, &package.descriptor);
    let sealed = descriptor.prompt_artifact_hash_sha256.to_string();
    let registered = manifest.map(|manifest| manifest.bundle_hash.to_string());
    let why = match registered {
        Some(_) => "the registry holds this version under another hash",
        None => "the registry does not hold this version",
    };
    let sound = registered.as_ref() == Some(&sealed);
    report.require(check, sound, why).expected(registered.as_deref()).actual(sealed.as_str());

    // A replay answers no caller, so its version needs no release.
    let approved = descriptor.release_approval_reference.is_some() || package.replayed.is_some();
    if !approved && package.subject.source == Source::Configuration {
        report.unverifiable(check, "the settings chose this version, so no decision released it");
    } else {
        report.require(check, approved, "no decision had released this version");
    }
}
