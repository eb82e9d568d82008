//! One request's assembly, with both of its hashes: 2 KB of system text, three skills of 300
//! characters, a memory summary and two instructions.

use divan::{Bencher, black_box};
use domain::{Digest, Object};
use engine::prompt::{Assembler, AssemblyInput, AssemblySettings, Skill};

const NODE: &str = "analyst";
const ENGLISH: &str = "Report what the survey shows, and say how sure you are. ";
const KOREAN: &str = "조사 결과를 보고하고 얼마나 확실한지 밝히세요. ";

/// As in the binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    divan::main();
}

/// The system text starts with a variable, so all of it is hashed for each request.
#[divan::bench(args = ["english", "korean"], sample_count = 2000, sample_size = 32)]
fn changing_system_text(bencher: Bencher<'_, '_>, language: &str) {
    assemble(bencher, language, false);
}

/// The system text has no variable, so it was hashed when its bundle was opened.
#[divan::bench(args = ["english", "korean"], sample_count = 2000, sample_size = 32)]
fn fixed_system_text(bencher: Bencher<'_, '_>, language: &str) {
    assemble(bencher, language, true);
}

/// The floor on this processor: about as many bytes as the two English cases hash.
#[divan::bench(args = [1750, 3800], sample_count = 2000, sample_size = 32)]
fn sha256_alone(bencher: Bencher<'_, '_>, bytes: usize) {
    let text = vec![b'a'; bytes];
    bencher.bench(|| Digest::of(black_box(&text)));
}

fn assemble(bencher: Bencher<'_, '_>, language: &str, is_fixed: bool) {
    let sentence = if language == "korean" { KOREAN } else { ENGLISH };
    let text = |chars: usize| sentence.chars().cycle().take(chars).collect::<String>();
    let skills = ["first", "second", "third"].map(|name| Skill {
        name: name.to_owned(),
        node: NODE.to_owned(),
        role_type: "*".to_owned(),
        priority: 100,
        version: "1.0".to_owned(),
        role: "system".to_owned(),
        enabled: true,
        body: text(300),
    });
    let mut system = text(2048);
    system.truncate(system.floor_char_boundary(2048));
    // A bundle builds its assembler once, when it is opened.
    let assembler = Assembler::new(NODE, AssemblySettings::default(), &skills)
        .expecting(if is_fixed { &system } else { "" });
    let user = text(200);
    let memory = Object::from_iter([("_llm_summary".to_owned(), text(200).into())]);
    let instructions = [text(60), text(60)];

    // Copying the input and freeing the result are timed too.
    bencher.bench(|| {
        drop(black_box(assembler.assemble(black_box(AssemblyInput {
            system: system.clone(),
            user: user.clone(),
            role_type: "risk",
            memory: Some(&memory),
            extra_instructions: &instructions,
            ..AssemblyInput::default()
        }))));
    });
}
