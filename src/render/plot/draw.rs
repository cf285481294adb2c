//! A figure as SVG, through plotters.

use super::{Axis, Figure, Mark, Panel, Series, extent};
use crate::render::numbers::rounded;
use crate::syntax::Diagnostic;
use plotters::coord::Shift;
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::prelude::*;
use std::ops::Range;

const PANEL_WIDTH: u32 = 480;
const PANEL_HEIGHT: u32 = 350;
const LEGEND_ROW: u32 = 19;
const FONT: &str = "sans-serif";
/// The most letters in a title, and in a name in the legend.
const LONGEST_TITLE: usize = 58;
const LONGEST_NAME: usize = 28;

/// Okabe and Ito's colours, which the colour-blind can tell apart, and then a few more.
const PALETTE: [u32; 12] = [
    0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x222222, 0x7b3294, 0x8c510a, 0x999933, 0x882255,
    0x44aa99,
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;
type Point = (f64, f64);

/// An axis with its range settled. On a log axis, places are powers of ten.
#[derive(Clone, Copy)]
struct Scale {
    ends: (f64, f64),
    is_log: bool,
    counts: bool,
}

impl Scale {
    fn of(axis: &Axis, values: impl Iterator<Item = f64>) -> Option<Self> {
        let mut scale = Scale { ends: (0.0, 1.0), is_log: axis.is_log, counts: axis.counts };
        let all = extent(values.map(|value| scale.place(value)).filter(|place| place.abs() < 1e300))?;
        let (low, high) = axis.range.map_or(all, |(low, high)| (scale.place(low), scale.place(high)));
        let margin = match high - low {
            width if width <= 1e-9 * high.abs() => (0.1 * high.abs()).max(f64::from(high == 0.0 || axis.counts)),
            width => 0.03 * width * f64::from(axis.range.is_none()),
        };
        scale.ends = (low - margin, high + margin);
        Some(scale)
    }

    fn place(&self, value: f64) -> f64 {
        if self.is_log { value.log10() } else { value }
    }
}

impl Ranged for Scale {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, place: &f64, (first, last): (i32, i32)) -> i32 {
        first + (f64::from(last - first) * (place - self.ends.0) / (self.ends.1 - self.ends.0)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let (low, high) = self.ends;
        if self.is_log && high - low < 2.5 {
            let round = (low.floor() as i32..=high as i32)
                .flat_map(|power| [1f64, 2.0, 5.0].map(|digit| f64::from(power) + digit.log10()));
            let round: Vec<f64> = round.filter(|place| (low..=high).contains(place)).collect();
            return if round.len() >= 2 { round } else { vec![low, high] };
        }
        let even = plotters::coord::types::RangedCoordf64::from(low..high).key_points(hint);
        even.into_iter().filter(|place| !(self.is_log || self.counts) || (place - place.round()).abs() < 1e-9).collect()
    }

    fn range(&self) -> Range<f64> {
        self.ends.0..self.ends.1
    }
}

impl ValueFormatter<f64> for Scale {
    fn format_ext(&self, place: &f64) -> String {
        let width = self.ends.1 - self.ends.0;
        match *place {
            power if self.is_log && !(-3.01..5.01).contains(&power) => format!("{:.0e}", 10f64.powf(power)),
            power if self.is_log => rounded(10f64.powf(power), 3),
            value if value.abs() < 1e-9 * width => "0".into(),
            value => rounded(value, 3 + (value.abs() / width).log10().max(0.0) as usize),
        }
    }
}

/// The part of a segment inside the box, if any.
fn clipped(from: Point, to: Point, [across, up]: [Scale; 2]) -> Option<[Point; 2]> {
    let (mut enters, mut leaves) = (0f64, 1f64);
    for (start, end, (low, high)) in [(from.0, to.0, across.ends), (from.1, to.1, up.ends)] {
        if !(end - start).is_finite() || start.max(end) < low || start.min(end) > high {
            return None;
        } else if start != end {
            let (a, b) = ((low - start) / (end - start), (high - start) / (end - start));
            (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
        }
    }
    let at = |share: f64| {
        if share == 1.0 { to } else { (from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1)) }
    };
    (enters <= leaves).then(|| [at(enters), at(leaves)])
}

/// The unbroken stretches of a line that are inside the box.
fn stretches(points: &[Point], scales: [Scale; 2]) -> Vec<Vec<Point>> {
    let mut all: Vec<Vec<Point>> = Vec::new();
    for [from, to] in points.windows(2).filter_map(|pair| clipped(pair[0], pair[1], scales)) {
        match all.last_mut().filter(|last| last.last() == Some(&from)) {
            Some(last) => last.push(to),
            None => all.push(vec![from, to]),
        }
    }
    all
}

/// Text that XML can hold, and that is not too long.
fn shortened(text: &str, most: usize) -> String {
    let letters = text.chars().filter(|letter| !letter.is_control() && !matches!(letter, '\u{fffe}' | '\u{ffff}'));
    if letters.clone().count() <= most { letters.collect() } else { letters.take(most - 1).chain(['…']).collect() }
}

/// Plotters draws on whole pixels, so everything is drawn this much larger and then shown smaller.
const ZOOM: u32 = 8;

fn font(size: u32) -> TextStyle<'static> {
    (FONT, size * ZOOM).into_font().color(&RGBColor(40, 40, 40))
}

impl Series {
    fn style(&self) -> ShapeStyle {
        let [_, red, green, blue] = self.colour.map_or(0x999999, |place| PALETTE[place % PALETTE.len()]).to_be_bytes();
        let pale = |part: u8| 255 - (255 - part) / 7;
        match self.mark {
            Mark::Shade => RGBColor(pale(red), pale(green), pale(blue)).filled(),
            Mark::Dots => RGBColor(red, green, blue).filled(),
            Mark::Hair => RGBColor(red, green, blue).stroke_width(ZOOM * 3 / 4),
            Mark::Line | Mark::Dashes => RGBColor(red, green, blue).stroke_width(2 * ZOOM),
        }
    }

    /// Draws the mark through points that are in pixels.
    fn draw(&self, area: &Area<'_>, mut points: Vec<(i32, i32)>) -> Drawn {
        let style = self.style();
        match self.mark {
            Mark::Shade => {
                points.chunks_exact(2).try_for_each(|ends| area.draw(&Rectangle::new([ends[0], ends[1]], style)))
            }
            Mark::Dots => points.into_iter().try_for_each(|centre| area.draw(&Circle::new(centre, 4 * ZOOM, style))),
            Mark::Dashes => area.draw(&plotters::element::DashedPathElement::new(points, 6 * ZOOM, 4 * ZOOM, style)),
            Mark::Line | Mark::Hair => {
                points.dedup_by(|next, kept| (next.0 - kept.0).abs().max((next.1 - kept.1).abs()) < ZOOM as i32 / 2);
                area.draw(&PathElement::new(points, style))
            }
        }
    }
}

impl Panel {
    /// Each named series, with where its entry in the legend starts and on which row.
    fn legend(&self) -> Vec<(&Series, u32, u32)> {
        let (left, mut row) = (64, 0);
        let mut column = left;
        let place = |series: &'_ Series| {
            let width = 42 + 13 * shortened(&series.name, LONGEST_NAME).chars().count() as u32 / 2;
            (column, row) = if column + width > PANEL_WIDTH { (left, row + 1) } else { (column, row) };
            column += width;
            (column - width, row)
        };
        let named = || self.series.iter().filter(|series| !series.name.is_empty());
        named().zip(named().map(place)).map(|(series, (column, row))| (series, column, row)).collect()
    }

    fn draw(&self, root: &Area<'_>, area: &Area<'_>) -> Drawn {
        let pixel = |x: u32, y: u32| ((x * ZOOM) as i32, (y * ZOOM) as i32);
        area.draw_text(&shortened(&self.title, LONGEST_TITLE), &font(16), pixel(64, 10))?;
        let points = || self.series.iter().flat_map(|series| &series.points);
        let across = Scale::of(&self.across, points().map(|point| point.0));
        let Some((across, up)) = across.zip(Scale::of(&self.up, points().map(|point| point.1))) else {
            return area.draw_text(self.apology, &font(14), pixel(64, PANEL_HEIGHT / 2));
        };
        let (above, _) = area.split_vertically(PANEL_HEIGHT * ZOOM);
        let mut chart = ChartBuilder::on(&above)
            .margin_top(34 * ZOOM)
            .margin_right(18 * ZOOM)
            .x_label_area_size(42 * ZOOM)
            .y_label_area_size(70 * ZOOM)
            .build_cartesian_2d(across, up)?;
        let draw = |chart: &ChartContext<'_, _, _>, series: &Series| {
            let places: Vec<Point> = series.points.iter().map(|&(x, y)| (across.place(x), up.place(y))).collect();
            let parts = match series.mark {
                Mark::Shade => vec![places],
                Mark::Dots => {
                    vec![places.into_iter().filter(|&dot| clipped(dot, dot, [across, up]).is_some()).collect()]
                }
                _ => stretches(&places, [across, up]),
            };
            parts
                .into_iter()
                .try_for_each(|part| series.draw(root, part.iter().map(|one| chart.backend_coord(one)).collect()))
        };
        let (shades, marks): (Vec<_>, Vec<_>) = self.series.iter().partition(|series| series.mark == Mark::Shade);
        shades.into_iter().try_for_each(|series| draw(&chart, series))?;
        chart
            .configure_mesh()
            .x_labels(8)
            .y_labels(8)
            .light_line_style(TRANSPARENT)
            .bold_line_style(BLACK.mix(0.08).stroke_width(ZOOM))
            .axis_style(RGBColor(90, 90, 90).stroke_width(ZOOM))
            .set_all_tick_mark_size(4 * ZOOM)
            .label_style(font(14))
            .x_desc(shortened(&self.across.label, LONGEST_TITLE))
            .y_desc(shortened(&self.up.label, LONGEST_NAME))
            .draw()?;
        marks.into_iter().try_for_each(|series| draw(&chart, series))?;
        for (series, column, row) in self.legend() {
            let y = PANEL_HEIGHT + 12 + row * LEGEND_ROW;
            let sample = match series.mark {
                Mark::Dots => vec![pixel(column + 10, y)],
                Mark::Shade => vec![pixel(column, y - 6), pixel(column + 20, y + 6)],
                _ => vec![pixel(column, y), pixel(column + 20, y)],
            };
            series.draw(area, sample)?;
            area.draw_text(&shortened(&series.name, LONGEST_NAME), &font(14), pixel(column + 26, y - 5))?;
        }
        Ok(())
    }
}

impl Figure {
    /// A whole SVG file, which also serves inside an HTML page.
    ///
    /// # Errors
    /// If plotters cannot lay the figure out.
    pub fn svg(&self) -> Result<String, Diagnostic> {
        let rows = self.panels.iter().filter_map(|panel| Some(panel.legend().last()?.2 + 1)).max().unwrap_or(0);
        let (width, height) = (PANEL_WIDTH * self.panels.len() as u32, PANEL_HEIGHT + 8 + rows * LEGEND_ROW);
        let mut text = String::new();
        let mut draw = || {
            let root = SVGBackend::with_string(&mut text, (width * ZOOM, height * ZOOM)).into_drawing_area();
            root.fill(&WHITE)?;
            let areas = root.split_evenly((1, self.panels.len()));
            self.panels.iter().zip(&areas).try_for_each(|(panel, area)| panel.draw(&root, area))?;
            root.present()
        };
        draw().map_err(|error| Diagnostic::new(format!("cannot draw the plot: {error}")))?;
        let size = |zoom: u32| format!("width=\"{}\" height=\"{}\"", width * zoom, height * zoom);
        Ok(text.replacen(&size(ZOOM), &(size(1) + " stroke-linejoin=\"round\""), 1))
    }
}
