//! Piecewise quadratic functions of one number, laid out for inner loops.

use crate::prox::PiecewiseQuadratic;
use std::ops::Range;

/// `curvature/2*x^2 + slope*x + constant` between `from` and `to`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub from: f64,
    pub to: f64,
    pub curvature: f64,
    pub slope: f64,
    pub constant: f64,
}

impl Span {
    pub const ZERO: Span =
        Span { from: f64::NEG_INFINITY, to: f64::INFINITY, curvature: 0.0, slope: 0.0, constant: 0.0 };

    /// The derivative, or its limit if `x` is infinite.
    #[inline]
    pub fn slope_at(&self, x: f64) -> f64 {
        if self.curvature == 0.0 { self.slope } else { self.curvature * x + self.slope }
    }

    #[inline]
    pub fn value_at(&self, x: f64) -> f64 {
        (0.5 * self.curvature * x + self.slope) * x + self.constant
    }

    #[inline]
    pub fn clamp(&self, x: f64) -> f64 {
        clamp(x, (self.from, self.to))
    }
}

/// The nearest point of an interval. Unlike `f64::clamp`, it accepts ends that rounding has crossed.
#[inline]
pub fn clamp(x: f64, (lower, upper): (f64, f64)) -> f64 {
    let raised = if x < lower { lower } else { x };
    if raised > upper { upper } else { raised }
}

/// A convex function: one or more spans that meet end to end, and `inf` outside them.
#[derive(Clone, Copy, Debug)]
pub struct Spans<'a>(pub &'a [Span]);

impl<'a> Spans<'a> {
    fn last(self) -> &'a Span {
        &self.0[self.0.len() - 1]
    }

    /// The first span that passes `test`, or else the last.
    #[inline]
    fn first_with(self, test: impl Fn(&Span) -> bool) -> &'a Span {
        self.0[..self.0.len() - 1].iter().find(|span| test(span)).unwrap_or_else(|| self.last())
    }

    #[inline]
    pub fn span_at(self, x: f64) -> &'a Span {
        self.first_with(|span| x <= span.to)
    }

    /// The span that holds `x` strictly inside it.
    #[inline]
    pub fn around(self, x: f64) -> Option<&'a Span> {
        Some(self.span_at(x)).filter(|span| span.from < x && x < span.to)
    }

    pub fn domain(self) -> (f64, f64) {
        (self.0[0].from, self.last().to)
    }

    /// The value at a point of the domain.
    #[inline]
    pub fn value(self, x: f64) -> f64 {
        self.span_at(x).value_at(x)
    }

    /// The subdifferential at a point of the domain.
    #[inline]
    pub fn slopes(self, x: f64) -> (f64, f64) {
        let (left, right) = (self.span_at(x), self.first_with(|span| x < span.to));
        let lower = if x <= left.from { f64::NEG_INFINITY } else { left.slope_at(x) };
        (lower, if x >= right.to { f64::INFINITY } else { right.slope_at(x) })
    }

    /// The domain of the conjugate.
    pub fn all_slopes(self) -> (f64, f64) {
        let (from, to) = self.domain();
        let lower = if from.is_finite() { f64::NEG_INFINITY } else { self.0[0].slope_at(from) };
        (lower, if to.is_finite() { f64::INFINITY } else { self.last().slope_at(to) })
    }

    /// `argmin_x curvature/2*x^2 - pull*x + f(x)`, for a positive `curvature`.
    #[inline]
    pub fn minimize(self, curvature: f64, pull: f64) -> f64 {
        let span = self.first_with(|span| pull - span.slope <= (curvature + span.curvature) * span.to);
        span.clamp((pull - span.slope) / (curvature + span.curvature))
    }

    /// A point at which `slope`, which lies in the conjugate's domain, is a subgradient.
    #[inline]
    pub fn point_with(self, slope: f64) -> f64 {
        let span = self.first_with(|span| slope <= span.slope_at(span.to));
        if span.curvature > 0.0 {
            return span.clamp((slope - span.slope) / span.curvature);
        }
        let end = if slope < span.slope { span.from } else { span.to };
        if slope != span.slope && end.is_finite() { end } else { span.clamp(0.0) }
    }

    /// `f(x) + conj(f)(slope) - slope*x`, with both in their domains.
    pub fn gap(self, x: f64, slope: f64) -> f64 {
        let touching = self.point_with(slope);
        self.value(x) - self.value(touching) - slope * (x - touching)
    }

    pub fn least_curvature(self) -> f64 {
        self.0.iter().fold(f64::INFINITY, |least, span| least.min(span.curvature))
    }

    /// Whether one formula holds on the whole line.
    pub fn is_parabola(self) -> bool {
        self.0.len() == 1 && self.domain() == (f64::NEG_INFINITY, f64::INFINITY)
    }

    /// Whether the function is linear on the whole line.
    pub fn is_free(self) -> bool {
        let (lower, upper) = self.all_slopes();
        lower == upper
    }

    /// Each kink becomes a straight span of the conjugate, and each curved span a curved one.
    fn push_conjugate(self, out: &mut Vec<Span>) {
        let (first, (mut reached, top)) = (out.len(), self.all_slopes());
        let mut extend = |to: f64, curvature: f64, slope: f64, constant: f64| {
            if to > reached {
                out.push(Span { from: reached, to, curvature, slope, constant });
                reached = to;
            }
        };
        for span in self.0 {
            if span.from.is_finite() {
                extend(span.slope_at(span.from), 0.0, span.from, -span.value_at(span.from));
            }
            if span.curvature > 0.0 {
                let centre = -span.slope / span.curvature;
                extend(span.slope_at(span.to), 1.0 / span.curvature, centre, -span.value_at(centre));
            }
        }
        let end = self.last();
        if end.to.is_finite() {
            extend(top, 0.0, end.to, -end.value_at(end.to));
        }
        if out.len() == first {
            out.push(Span { from: top, to: top, constant: -end.constant, ..Span::ZERO });
        }
    }

    /// Pushes nothing if the domains do not meet.
    fn push_sum(self, other: Spans<'_>, out: &mut Vec<Span>) {
        let (ours, theirs) = (self.domain(), other.domain());
        let (mut from, end) = (ours.0.max(theirs.0), ours.1.min(theirs.1));
        while from <= end {
            let (a, b) = (self.first_with(|span| from < span.to), other.first_with(|span| from < span.to));
            let (to, curvature) = (a.to.min(b.to), a.curvature + b.curvature);
            out.push(Span { from, to, curvature, slope: a.slope + b.slope, constant: a.constant + b.constant });
            if to >= end {
                break;
            }
            from = to;
        }
    }
}

/// Which spans of a [`Table`] make one function. Entries of equal kind have the same function.
pub type Kind = (u32, u32);

/// One function for each entry of a vector. Repeats are stored once.
#[derive(Clone, Debug, Default)]
pub struct Table {
    kinds: Vec<Kind>,
    spans: Vec<Span>,
}

/// The last two functions that were built, which is enough for labels of either sign.
struct Recent<Key>([Option<(Key, Kind)>; 2]);

impl<Key: Copy + PartialEq> Recent<Key> {
    #[inline]
    fn kind(&mut self, key: Key, spans: &mut Vec<Span>, build: impl FnOnce(&mut Vec<Span>)) -> Kind {
        if let Some((_, kind)) = self.0.iter().flatten().find(|(known, _)| *known == key) {
            return *kind;
        }
        let first = spans.len();
        build(spans);
        let kind = (first as u32, spans.len() as u32);
        self.0 = [Some((key, kind)), self.0[0]];
        kind
    }
}

impl Table {
    pub fn zero(size: usize) -> Self {
        Self { kinds: vec![(0, 1); size], spans: vec![Span::ZERO] }
    }

    #[inline]
    pub fn kind(&self, index: usize) -> Kind {
        self.kinds[index]
    }

    #[inline]
    pub fn at(&self, index: usize) -> Spans<'_> {
        self.of(self.kinds[index])
    }

    #[inline]
    pub fn of(&self, (first, end): Kind) -> Spans<'_> {
        Spans(&self.spans[first as usize..end as usize])
    }

    /// Each run of entries that share a function.
    pub fn runs(&self) -> impl Iterator<Item = (Range<usize>, Spans<'_>)> {
        self.kinds.chunk_by(PartialEq::eq).scan(0, |end, run| {
            *end += run.len();
            Some((*end - run.len()..*end, self.of(run[0])))
        })
    }

    /// Every function, at least once.
    pub fn kinds(&self) -> impl Iterator<Item = Spans<'_>> {
        self.runs().map(|run| run.1)
    }

    /// The `property` of each entry's function.
    pub fn map<'a, T: Clone>(&'a self, property: impl Fn(Spans<'a>) -> T) -> Vec<T> {
        let mut each = Vec::with_capacity(self.kinds.len());
        self.runs().for_each(|(run, curve)| each.resize(run.end, property(curve)));
        each
    }

    pub fn iter(&self) -> impl Iterator<Item = Spans<'_>> {
        (0..self.kinds.len()).map(|index| self.at(index))
    }

    /// Appends `weight*curve(scale*x + offset)` for each `[weight, scale, offset]`. No scale is zero.
    pub fn extend(&mut self, curve: &PiecewiseQuadratic, changes: impl Iterator<Item = [f64; 3]>) {
        let mut recent = Recent([None; 2]);
        self.kinds.extend(changes.map(|key @ [weight, scale, offset]| {
            recent.kind(key, &mut self.spans, |spans| {
                let first = spans.len();
                spans.extend(curve.pieces.iter().zip(curve.knots.windows(2)).map(|(piece, ends)| {
                    let (one, other) = ((ends[0] - offset) / scale, (ends[1] - offset) / scale);
                    Span {
                        // Adding zero turns -0 into 0.
                        from: one.min(other) + 0.0,
                        to: one.max(other) + 0.0,
                        curvature: 2.0 * weight * piece.square * scale * scale,
                        slope: weight * scale * (2.0 * piece.square * offset + piece.linear),
                        constant: weight * ((piece.square * offset + piece.linear) * offset + piece.constant),
                    }
                }));
                if scale < 0.0 {
                    spans[first..].reverse();
                }
            })
        }));
    }

    /// Adds `other`'s functions to those from `first` on. `None` if a sum has an empty domain.
    pub fn add(&mut self, first: usize, other: &Table) -> Option<()> {
        let mut recent = Recent([None; 2]);
        for (index, kind) in self.kinds[first..][..other.kinds.len()].iter_mut().enumerate() {
            *kind = recent.kind((*kind, other.kind(index)), &mut self.spans, |spans| {
                let own = spans[kind.0 as usize..kind.1 as usize].to_vec();
                Spans(&own).push_sum(other.at(index), spans);
            });
            (kind.0 < kind.1).then_some(())?;
        }
        Some(())
    }

    pub fn conjugate(&self) -> Table {
        let (mut spans, mut recent) = (Vec::new(), Recent([None; 2]));
        let conjugate = |index| recent.kind(self.kind(index), &mut spans, |spans| self.at(index).push_conjugate(spans));
        Table { kinds: (0..self.kinds.len()).map(conjugate).collect(), spans }
    }
}
