//! The ratios as an SVG bar chart.

use crate::contest::Row;

const WIDTH: f64 = 720.0;
/// The room for the names.
const LEFT: f64 = 120.0;
const RIGHT: f64 = 20.0;
const TOP: f64 = 50.0;
const BAR: f64 = 12.0;
const GAP: f64 = 8.0;
const COLOURS: [&str; 4] = ["#1f5fa8", "#e08a1e", "#3c9a5f", "#8a4fb0"];

fn text(x: f64, y: f64, anchor: &str, colour: &str, words: &str) -> String {
    format!(r#"<text x="{x:.0}" y="{y:.0}" text-anchor="{anchor}" fill="{colour}">{words}</text>"#)
}

/// The rows of one program are together, with the same thread counts as every other's.
pub fn draw(rows: &[Row]) -> String {
    let scale = (WIDTH - LEFT - RIGHT) / rows.iter().map(Row::ratio).fold(1.5, f64::max);
    let mut parts = vec![text(LEFT, 20.0, "start", "black", "Bend's time over its C twin's; shorter is better")];
    let mut y = TOP;
    for program in rows.chunk_by(|a, b| a.name == b.name) {
        parts.push(text(LEFT - GAP, y + BAR * program.len() as f64 / 2.0 + 4.0, "end", "black", &program[0].name));
        for (row, colour) in program.iter().zip(COLOURS.iter().cycle()) {
            let length = row.ratio() * scale;
            parts.push(format!(r#"<rect x="{LEFT}" y="{y}" width="{length:.1}" height="{BAR}" fill="{colour}"/>"#));
            parts.push(text(LEFT + 4.0, y + BAR - 2.0, "start", "white", &format!("{:.2}", row.ratio())));
            y += BAR;
        }
        y += GAP;
    }
    let legend = rows.iter().take_while(|row| row.name == rows[0].name).zip(COLOURS.iter().cycle());
    for (index, (row, colour)) in legend.enumerate() {
        let label = format!("■ {} thread{}", row.threads, if row.threads.get() == 1 { "" } else { "s" });
        parts.push(text(LEFT + 90.0 * index as f64, 38.0, "start", colour, &label));
    }
    let level = LEFT + scale;
    parts.push(format!(r#"<path d="M{level:.1} {} V{y}" stroke="black" stroke-dasharray="4"/>"#, TOP - 4.0));
    parts.push(text(level, y + 14.0, "middle", "black", "C"));
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {}\" font-family=\"sans-serif\" font-size=\"11\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{}\n</svg>\n",
        y + 24.0,
        parts.join("\n")
    )
}
