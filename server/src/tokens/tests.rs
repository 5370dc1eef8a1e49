use fastrand::Rng;

use super::{MAX_PIECE_LEN, Saving, Search, count};

const SAMPLES: &[&str] = &[
    "You're the reviewer. DON'T edit; we'LL check HTTPServer's camelCaseNames, 1234567 times.\n",
    "## Rules\r\n\r\n- Run `cargo test --all`\n  - see https://example.com/a/b?c=1#d\n\t\tfn main() { x += 0.5; }\n",
    "Überprüfe die Änderungen. Vérifiez l'intégralité. Zkontroluj změny. İstanbul'da ǅungla it'ſ",
    "Проверьте ИЗМЕНЕНИЯ перед слиянием. Ελέγξτε τις αλλαγές. راجع التغييرات ١٢٣٤ בדוק את השינויים",
    "请在合并之前检查所有更改并且运行全部测试。変更をレビューしてくださいAPI。변경 사항을 검토하세요",
    "परिवर्तनों की समीक्षा करें ตรวจสอบการเปลี่ยนแปลงทั้งหมดก่อนรวม e\u{301}\u{302}A \u{301}BC",
    "🦘👩‍💻 🇳🇿 ½Ⅻ² \u{a0}\u{3000}\u{85}\u{2028} \u{feff}\0\x1b[0m <|endoftext|> ----------//\n/",
];

fn expected(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
}

/// A random mix of fragments of the samples, runs of one character, and arbitrary code points.
fn random_text(random: &mut Rng) -> String {
    let mut text = String::new();
    for _ in 0..random.usize(1..12) {
        let sample = SAMPLES[random.usize(..SAMPLES.len())];
        let mut fragment = sample.chars().skip(random.usize(..sample.chars().count()));
        match random.u8(..10) {
            0 => text.push(random.char(..'\u{20000}')),
            1 => text.extend(fragment.next().map(|c| c.to_string().repeat(random.usize(..70)))),
            2 => text.push_str([" ", "  ", "\n", "\r\n", "'", "'s", "/"][random.usize(..7)]),
            _ => text.extend(fragment.take(random.usize(1..9))),
        }
    }
    text
}

#[test]
fn equals_tiktoken() {
    let mut random = Rng::with_seed(1);
    let letters: String = (0..MAX_PIECE_LEN).map(|_| random.lowercase()).collect();
    let fixed = SAMPLES.iter().copied().chain(["", include_str!("pieces.rs"), &letters]).map(str::to_owned);
    for text in fixed.chain((0..3000).map(|_| random_text(&mut random))) {
        assert_eq!(count(&text), expected(&text), "{text:?}");
        let [common, all] =
            [Search::Common, Search::All].map(|search| Saving::default().reach(&text, usize::MAX, search));
        assert!(common <= all && count(&text) + all <= text.len(), "{text:?}");
    }
}

#[test]
fn a_saving_reads_no_further_than_it_must_and_goes_on_from_there() {
    let (text, mut saving) = ("Keep every line short", Saving::default());
    assert_eq!([1, 4, 2, 100].map(|wanted| saving.reach(text, wanted, Search::All)), [3, 8, 8, text.len() - 4]);
}

#[test]
fn common_tokens_save_half_of_english_text() {
    let text = "Run the tests before every commit, and keep each change small enough for one person to review.";
    assert!(Saving::default().reach(text, usize::MAX, Search::Common) > text.len() / 2);
}

#[test]
fn counts_add_up_at_the_start_of_a_line() {
    let mut random = Rng::with_seed(2);
    for _ in 0..3000 {
        let (first, second) = (random_text(&mut random) + "\n", random_text(&mut random));
        let second = second.trim_start_matches(|c: char| c.is_whitespace() || c == '/');
        assert_eq!(count(&format!("{first}{second}")), count(&first) + count(second), "{first:?} {second:?}");
    }
}

#[test]
fn an_enormous_piece_is_counted_in_parts() {
    for unit in ["a", " ", "\n", "="] {
        assert_eq!(count(&unit.repeat(64 * MAX_PIECE_LEN)), 64 * expected(&unit.repeat(MAX_PIECE_LEN)));
    }
}
