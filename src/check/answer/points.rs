//! Where two formulas are compared: plain points first, then the domain, its boundary, its outside and the kinks.

use super::trial::Trial;
use crate::expr::{Evaluator, Expr, Node, entrywise};
use crate::linalg::vector::norm_inf;

const PLAIN: [f64; 13] = [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 0.5, -0.5, 10.0, -10.0, 0.1, -0.1];
const SCALES: [f64; 11] = [1.0, 3.0, 0.3, 10.0, 0.05, 60.0, 0.004, 700.0, 2.0, 2e4, 1e6];
/// How far out kinks are sought, and beyond which squares lose every digit that a mistake could be in.
const FAR: f64 = 1e7;
const TOO_FAR: f64 = 1e12;
const MOST_KINKS: usize = 48;

pub type Points = Vec<Vec<f64>>;

/// To so many digits of its largest entry.
pub fn rounded(point: &[f64], digits: i32) -> Vec<f64> {
    let unit = 10f64.powi(digits - 1 - norm_inf(point).max(1e-30).log10().floor() as i32);
    let scaled_back = |count: f64| if unit < 1.0 { count * unit.recip().round() } else { count / unit };
    point.iter().map(|entry| scaled_back((entry * unit).round()) + 0.0).collect()
}

fn between(from: &[f64], to: &[f64], share: f64) -> Vec<f64> {
    from.iter().zip(to).map(|(a, b)| if a == b { *a } else { a + share * (b - a) }).collect()
}

impl Trial {
    fn count(&self) -> usize {
        self.sizes.0 * self.sizes.1
    }

    /// Multiples of ones, of the first axis and of the identity, and points with few digits at many scales.
    pub fn plain_points(&self, random_count: usize) -> Points {
        let (count, rows, mut random) = (self.count(), self.sizes.0, fastrand::Rng::with_seed(11));
        let patterns: [&dyn Fn(usize) -> f64; 4] = [
            &|place| f64::from(u8::from(place == 0)),
            &|_| 1.0,
            &|place| if place.is_multiple_of(2) { 1.0 } else { -1.0 },
            &|place| f64::from(u8::from(place % rows == place / rows)),
        ];
        let multiples = PLAIN
            .iter()
            .flat_map(|size| patterns.map(|pattern| (0..count).map(|place| size * pattern(place) + 0.0).collect()));
        let drawn = (0..random_count).map(|round| {
            let entry = |_| match (2.0 * random.f64() - 1.0, round % 5) {
                (entry, 1) => entry.abs(),
                (entry, 2) => -entry.abs(),
                (_, 3) if count > 1 && random.bool() => 0.0,
                (entry, _) => entry,
            } * SCALES[round % SCALES.len()];
            rounded(&(0..count).map(entry).collect::<Vec<_>>(), 2)
        });
        self.distinct(multiples.chain(drawn))
    }

    fn distinct(&self, points: impl IntoIterator<Item = Vec<f64>>) -> Points {
        let mut seen = std::collections::HashSet::new();
        // What is left of a zero after rounding is on neither side of it.
        let cleaned = |point: Vec<f64>| {
            point.iter().map(|x| if x.abs() < 1e-11 * norm_inf(&point).max(1e-3) { 0.0 } else { *x }).collect()
        };
        let points = points
            .into_iter()
            .map(|point| self.symmetric(cleaned(point)))
            .filter(|point| point.iter().all(|x| x.abs() < TOO_FAR));
        points.filter(|point| seen.insert(point.iter().map(|entry| entry.to_bits()).collect::<Vec<_>>())).collect()
    }

    /// The constants in both formulas, as points.
    fn landmarks(&self) -> Points {
        let mut points = Vec::new();
        (&self.truth + &self.answer * 2).any(&mut |part| {
            if part.is_constant()
                && let Ok(entries) = Evaluator::new().value(part).and_then(|value| value.entries(self.count()))
                && entries.len() == self.count()
            {
                points.extend(
                    [1.0, -1.0, 2.0, -2.0].map(|scale| entries.iter().map(|entry| scale * entry + 0.0).collect()),
                );
            }
            points.len() > 80
        });
        points
    }

    /// Expressions whose entries change sign wherever either formula has a kink or its domain ends.
    fn switches(&self) -> Vec<Expr> {
        let mut switches: Vec<Expr> = Vec::new();
        let mut collect = |part: &Expr| {
            let found: Vec<Expr> = match part.node() {
                Node::Indicator(all) => all
                    .iter()
                    .map(|one| match one.is_semidefinite() {
                        true => crate::atoms::EIGENVALUES.of([&one.excess().symmetric_part()]),
                        false => one.excess(),
                    })
                    .collect(),
                Node::Piecewise(pieces) => pieces.iter().flat_map(|(all, _)| all).map(|one| one.excess()).collect(),
                Node::Call(atom, args) if atom.is_entrywise() => {
                    let shifted = args[1..].iter().flat_map(|other| [&args[0] - other, &args[0] + other]);
                    shifted.chain([&args[0] - i64::from(atom.name == "hinge")]).collect()
                }
                _ => Vec::new(),
            };
            for one in found {
                if one.variables() == [self.variable.clone()] && one.is_closed_form() && !switches.contains(&one) {
                    switches.push(one);
                }
            }
            false
        };
        for formula in [&self.truth, &self.answer] {
            entrywise::inlined(formula).any(&mut collect);
        }
        switches
    }

    /// The shares of the way along a segment at which the first entry of `switch` to change sign does so.
    fn crossing(&self, switch: &Expr, from: &[f64], to: &[f64]) -> Option<f64> {
        let signs = |share: f64| {
            Some(self.entries(switch, &between(from, to, share))?.iter().map(|x| *x > 0.0).collect::<Vec<_>>())
        };
        let (start, (mut lower, mut upper)) = (signs(0.0)?, (0.0, 1.0f64));
        (start != signs(1.0)?).then_some(())?;
        for _ in 0..90 {
            let middle = upper.midpoint(lower);
            if middle == lower || middle == upper {
                break;
            }
            if signs(middle)? == start { lower = middle } else { upper = middle }
        }
        Some(upper)
    }

    /// The points at and around each kink on a segment, and between one kink and the next.
    fn kinks(&self, switches: &[Expr], from: &[f64], to: &[f64]) -> Points {
        let mut shares: Vec<f64> = switches.iter().filter_map(|switch| self.crossing(switch, from, to)).collect();
        shares.sort_by(f64::total_cmp);
        shares.dedup_by(|a, b| *a - *b <= 1e-12 * *a);
        let mut points = Vec::new();
        for (place, &share) in shares.iter().enumerate() {
            let (before, after) = (place.checked_sub(1).map_or(0.0, |earlier| shares[earlier]), (2.0 * share).min(1.0));
            let at = between(from, to, share);
            let is_noise = norm_inf(&at) <= 1e-12 * norm_inf(from) || share < 1e-20;
            let step = if is_noise { 1e-3 * share.max(1e-3) } else { share - before };
            let around = [share - 1e-2 * step, share + 1e-2 * step, share - 1e-5 * step, share + 1e-5 * step];
            points.extend(
                [before.midpoint(share), after].into_iter().chain(around).map(|share| between(from, to, share)),
            );
            if !is_noise {
                points.extend(
                    [1.0, 1.01, 0.99, 2.0].map(|scale| rounded(&at.iter().map(|x| scale * x).collect::<Vec<_>>(), 14)),
                );
            }
        }
        points
    }

    /// Every point to compare at. Those `inside` are in the true domain, which may be too thin to hit by chance.
    pub fn points(&self, inside: Points) -> Points {
        let is_cheap = self.is_closed_form();
        let plain = self.plain_points(if is_cheap { 88 } else { 16 });
        let inside = self.distinct(inside.iter().map(|point| rounded(point, 14)));
        let mut points = [&plain[..], &self.landmarks(), &inside].concat();
        // Lines through two points of the domain stay in its affine hull as they leave it.
        let chords = || inside.iter().zip(inside.iter().skip(1)).take(if is_cheap { 12 } else { 3 });
        points.extend(chords().flat_map(|(a, b)| [0.5, -1.0, 4.0].map(|share| rounded(&between(a, b, share), 14))));
        let segments: Vec<(Vec<f64>, Vec<f64>)> = if self.count() == 1 {
            let mut line: Vec<f64> = points.iter().map(|point| point[0]).chain([-FAR, FAR]).collect();
            line.sort_by(f64::total_cmp);
            let outwards = |ends: &[f64]| {
                if ends[1] > 0.0 { (vec![ends[0]], vec![ends[1]]) } else { (vec![ends[1]], vec![ends[0]]) }
            };
            line.windows(2).map(outwards).collect()
        } else {
            let starts = inside.iter().chain(&plain[..1]).cycle();
            let rays = starts
                .zip(plain.iter().rev())
                .map(|(from, to)| (from.clone(), between(from, to, FAR / norm_inf(to).max(1e-3))));
            let beyond = chords().map(|(a, b)| (between(a, b, 0.5), between(a, b, FAR)));
            rays.take(16)
                .zip(beyond.map(Some).chain(std::iter::repeat(None)))
                .flat_map(|(ray, chord)| [Some(ray), chord])
                .flatten()
                .collect()
        };
        let switches = self.switches();
        let kinks = segments.iter().flat_map(|(from, to)| self.kinks(&switches, from, to));
        points.extend(kinks.take(if is_cheap { 10 * MOST_KINKS } else { MOST_KINKS }));
        self.distinct(points)
    }
}
