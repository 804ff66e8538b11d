//! The HTML report in headless Chromium, opened from disk as an assistant would open it.

use serde_json::{Value, json};

use crate::browser::{Browser, QUIET};
use crate::reports::{HOSTILE_NAME, class};
use crate::support::*;

const WATCH_ERRORS: &str = "<head><script>errors = []; alert = console.error = (text) => errors.push(text);
    addEventListener('error', (event) => errors.push(event.message ?? 'a file is missing'), true);</script>";
const HELPERS: &str = "const all = (query) => [...document.querySelectorAll(query)];
    const texts = (query) => all(query).filter((node) => node.checkVisibility()).map((node) => node.textContent.trim());
    const press = (key) => document.body.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true }));";

/// Runs `script` once the page has loaded, and gives what it returns. Any error on the page fails the test.
fn evaluate(desk: &Desk, page: &str, flags: &str, script: &str) -> Value {
    let probe = format!(
        "<script>addEventListener('load', () => {{ {HELPERS} const value = (() => {{ {script} }})();
        document.body.textContent = '@@' + encodeURIComponent(JSON.stringify({{ value, errors }})) + '@@'; }});</script></head>"
    );
    let copy = format!("retake-report/{page}.probe.html");
    desk.write(
        &copy,
        desk.read(&format!("retake-report/{page}"))
            .replacen("</head>", &probe, 1)
            .replacen("<head>", WATCH_ERRORS, 1),
    );

    let as_root = if is_root() { "--no-sandbox" } else { "" };
    let ran = desk
        .shell(&format!(
            "chromium {QUIET} {as_root} {flags} --user-data-dir=.browser --dump-dom \"file://$PWD/{copy}\""
        ))
        .ok();
    let encoded = ran
        .stdout
        .split("<body>@@")
        .nth(1)
        .unwrap_or_else(|| panic!("the probe failed: {}", ran.stderr))
        .split("@@")
        .next()
        .unwrap();
    let mut pieces = encoded.split('%');
    let mut bytes = pieces.next().unwrap().as_bytes().to_vec();
    pieces.for_each(|piece| {
        bytes.extend(
            [u8::from_str_radix(&piece[..2], 16).unwrap()]
                .iter()
                .chain(&piece.as_bytes()[2..]),
        )
    });
    let result: Value = serde_json::from_slice(&bytes).unwrap();
    assert_eq!(result["errors"], json!([]));
    result["value"].clone()
}

#[test]
fn the_class_page_sorts_searches_and_keeps_markup_as_text() {
    if !has("chromium") {
        return;
    }
    let desk = class();
    desk.write("class/partly.c", edited(SUM, "a + b => a + b - (a > 99)"));
    desk.grade("sum class");
    let script = "const score = all('#marks thead button')[1], search = all('#search')[0], seen = [texts('#marks tbody th')[0], all('img').length];
        const hostile = all('#marks a')[0].getAttribute('href');
        score.click(); seen.push(texts('td.total'));
        score.click(); seen.push(texts('td.total')[0]);
        press('/'); seen.push(document.activeElement === search);
        for (search.value of ['박지', 'KIM wrong']) { search.dispatchEvent(new Event('input', { bubbles: true })); seen.push(texts('#marks tbody th')); }
        return [...seen, all('.bar b').map((bar) => bar.textContent), hostile];";
    let mut seen = evaluate(&desk, "index.html", "", script);
    let hostile_page = seen.as_array_mut().unwrap().pop().unwrap();
    let name = HOSTILE_NAME.replace('\x1b', "␛");
    assert_eq!(
        seen,
        json!([
            name,
            0,
            ["0", "0", "0", "66.67", "100", "100"],
            "100",
            true,
            ["박지은_20233"],
            ["kim_20231"],
            ["3", "1", "2"]
        ])
    );

    let script = "return [all('#injected, img').length, texts('#actual pre')[0].includes('</' + 'script><b'), texts('h1')[0]];";
    assert_eq!(
        evaluate(&desk, hostile_page.as_str().unwrap(), "", script),
        json!([0, true, format!("{name} 0 / 100")])
    );
    let background = |flags| {
        evaluate(
            &desk,
            "index.html",
            flags,
            "return getComputedStyle(document.body).backgroundColor;",
        )
    };
    assert_eq!(
        [
            background(""),
            background("--blink-settings=preferredColorScheme=0")
        ],
        ["rgb(255, 255, 255)", "rgb(20, 24, 29)"]
    );
}

#[test]
fn a_students_page_steps_through_the_game_and_flags_the_source() {
    if !has("chromium") {
        return;
    }
    let desk = Desk::new();
    desk.bingo_student(
        "class/kim",
        "[col] > best => [col] >= best\nint askNumber => int 전역; int askNumber\nFile Name: => File  Name:",
    );
    let report = desk.grade("csed101-assn3 class");
    let finding = &report.of("kim")["findings"][0];
    let script = "const frame = all('#frame')[0], seen = [frame.selectedIndex, texts('#actual mark')[0], texts('#expected mark')[0]];
        press('ArrowLeft'); seen.push(frame.selectedIndex, texts('#player mark').length);
        all('#next')[0].click(); seen.push(frame.selectedIndex);
        for (let step = 0; step < 40; step++) press('ArrowRight');
        seen.push(/^\\d+_.*txt$/.test(texts('#frame-title')[0]));
        all('.show')[1].click(); seen.push(texts('#actual mark'), texts('.source .summary').filter((it) => it.includes('global')));
        const width = (node) => node.getBoundingClientRect().width, wide = all('.source .wide')[0], two = wide.cloneNode();
        two.className = ''; two.textContent = 'ab'; wide.after(two);
        return [...seen, Math.abs(width(wide) - width(two)) < 0.1];";
    let words: Vec<_> = finding["message"].as_str().unwrap().split(' ').collect();
    let (step, named, right) = (finding["step"].as_u64().unwrap(), words[5], words[9]);
    let wanted = json!([
        step,
        named,
        right,
        step - 1,
        0,
        step,
        true,
        ["·"],
        ["a global variable is used"],
        true
    ]);
    assert_eq!(evaluate(&desk, "students/kim.html", "", script), wanted);
}

#[test]
fn a_large_class_can_be_read_at_any_width_and_back_keeps_the_view() {
    if !has("chromium") {
        return;
    }
    let desk = Desk::with_sum_suite();
    for id in 0..60 {
        desk.write(
            &format!("class/s{id}/sum.c"),
            edited(
                SUM,
                if id < 2 {
                    "a + b => a > 99 ? 0 : a + b"
                } else {
                    ""
                },
            ),
        );
    }
    desk.write("roster.csv", "id,name\ns1,Kim Minsu\n");
    desk.grade("sum class --roster roster.csv");
    let mut browser = Browser::open(
        &desk,
        &format!("file://{}", desk.path("retake-report/index.html").display()),
    );
    for width in [1280, 400] {
        browser.resize(width);
        assert_eq!(
            browser.value("document.documentElement.scrollWidth <= innerWidth"),
            true
        );
        assert_eq!(
            browser.value("$('td.fault').getBoundingClientRect().right <= innerWidth"),
            true
        );
        browser.value("$('#marks tbody tr:last-child').scrollIntoView()");
        assert_eq!(
            browser.value("$('#marks thead th').getBoundingClientRect().top >= 0"),
            true
        );
    }
    assert_has(
        browser
            .value("$('#faults .cost').textContent")
            .as_str()
            .unwrap(),
        "33.33",
    );

    browser.value("$('#marks thead th:nth-child(2) button').click()");
    browser.press("/minsu 1500");
    assert_eq!(browser.value("$('#shown').value"), "1 of 60");
    browser.value("$('#marks tbody tr:not([hidden]) a').click()");
    browser.wait_for("$('h1').textContent.startsWith('Kim Minsu')");
    browser.value("history.back()");
    browser.wait_for("$('#shown')?.value == '1 of 60' && $('[aria-sort]').cellIndex == 1");
}

#[test]
fn a_named_line_is_a_link_and_show_me_opens_at_the_wrong_value() {
    if !has("chromium") {
        return;
    }
    let desk = Desk::new();
    let table = c_main(
        r#"int n; scanf("%d", &n); for (int i = 1; i <= n; i++) printf("Square of %d: %d\n", i, i * i);"#,
    );
    desk.suite("table", &table, "", &[("long", "300\n"), ("short", "4\n")]);
    desk.write(
        "class/late.c",
        edited(
            &table,
            "Square of => Squared\ni * i => i == 250 ? 7 : i * i",
        ),
    );
    desk.write("class/broken.c", edited(&table, "int n; => int m;"));
    desk.grade("table class --no-diagnosis");
    let page = |id: &str| {
        format!(
            "file://{}",
            desk.path(&format!("retake-report/students/{id}.html"))
                .display()
        )
    };
    let mut browser = Browser::open(&desk, &page("broken"));
    browser.value("$('.message a').click()");
    browser.wait_for("$('.source li:target')?.textContent.includes('int m;')");

    browser.go(&page("late"));
    browser.wait_for("$('.show')");
    browser.value("$('.show').click()");
    browser.wait_for("[...document.querySelectorAll('#actual mark')].some((mark) => { const box = mark.getBoundingClientRect();
        return mark.textContent == '7' && document.elementFromPoint(box.x + 1, box.y + 5) == mark; })");
}
