use ct_merkle::mem_backed_tree::MemoryBackedTree;
use domain::Digest;
use domain::evidence::{Frontier, TreeNode, inclusion_nodes, inclusion_path, root_from_path};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use sha2::Sha256;

/// A tree, and the nodes that each leaf completed, as the database keeps them.
fn grow(leaves: &[String]) -> (Frontier, Vec<Vec<Digest>>) {
    let mut tree = Frontier::default();
    let completed = leaves.iter().map(|leaf| tree.push(leaf)).collect();
    (tree, completed)
}

fn prove(completed: &[Vec<Digest>], index: u64, size: u64) -> Vec<Digest> {
    let hash = |node: &TreeNode| completed[node.last_leaf as usize][node.level];
    let steps = inclusion_nodes(index, size);
    inclusion_path(&steps.iter().map(|step| step.iter().map(hash).collect()).collect::<Vec<_>>())
}

#[test]
fn roots_and_proofs_are_those_of_another_implementation_of_rfc_6962() {
    let mut runner = TestRunner::new(Config {
        cases: 24,
        rng_seed: RngSeed::Fixed(6962),
        failure_persistence: None,
        ..Config::default()
    });
    let outcome = runner.run(&proptest::collection::vec(".{0,12}", 1..140), |leaves| {
        let (mut ours, mut theirs) = (Frontier::default(), MemoryBackedTree::<Sha256, _>::new());
        for leaf in &leaves {
            ours.push(leaf);
            theirs.push(leaf.clone());
            prop_assert_eq!(ours.root().bytes().to_vec(), theirs.root().as_bytes().to_vec());
            prop_assert!(ours.is_well_formed());
        }
        let (completed, size) = (grow(&leaves).1, ours.size());
        for (index, leaf) in (0..).zip(&leaves) {
            let path = prove(&completed, index, size);
            let bytes: Vec<u8> = path.iter().flat_map(|hash| *hash.bytes()).collect();
            prop_assert_eq!(bytes, theirs.prove_inclusion(index as usize).as_bytes().to_vec());
            prop_assert_eq!(root_from_path(leaf, index, size, &path), Some(ours.root()));
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn the_empty_tree_has_the_hash_of_nothing() {
    let nothing = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
    assert_eq!(Frontier::default().root().to_string(), nothing);
}

#[test]
fn a_proof_holds_only_for_its_own_leaf_place_and_length() {
    let (tree, completed) = grow(&(0..7).map(|n| n.to_string()).collect::<Vec<_>>());
    let (path, root) = (prove(&completed, 2, 7), Some(tree.root()));

    assert_eq!(root_from_path("2", 2, 7, &path), root);
    assert_ne!(root_from_path("3", 2, 7, &path), root);
    assert_ne!(root_from_path("2", 3, 7, &path), root);
    assert_eq!(root_from_path("2", 2, 7, &path[1..]), None);
    assert_eq!(root_from_path("6", 7, 7, &prove(&completed, 6, 7)), None);
    assert_eq!(root_from_path("2", 0, 0, &[]), None);
}
