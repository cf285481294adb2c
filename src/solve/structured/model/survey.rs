//! How far the variables are from balancing the pull of the losses on them.

use super::penalty::{Group, Penalty};
use super::spans::clamp;

/// What coordinate descent moves in one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Unit {
    Single(usize),
    Group(usize),
}

/// The state of the penalty at `x` under a pull `v`.
#[derive(Debug, Default)]
pub struct Survey {
    pub value: f64,
    /// The units that are off their kinks.
    pub moving: Vec<Unit>,
    /// The units on a kink that the pull would tear off it, each with the pull that is left over.
    pub violators: Vec<(f64, Unit)>,
    /// What the pull must be multiplied by to lie in the conjugate's domain, as far as that can help.
    pub shrink: f64,
    /// The Fenchel-Young gap of the shrunken pull.
    pub gap: f64,
    /// The variables whose pull is still outside the conjugate's domain, and by how much.
    pub outside: Vec<(usize, f64)>,
}

impl Penalty<'_> {
    pub fn units(&self) -> impl Iterator<Item = Unit> {
        let singles = (0..self.grouped.len()).filter(|&variable| !self.grouped[variable]);
        singles.map(Unit::Single).chain((0..self.groups.len()).map(Unit::Group))
    }

    /// `may_shrink` says whether a multiple of the pull is the pull of some dual point.
    pub fn survey(&self, x: &[f64], pull: &[f64], may_shrink: bool) -> Survey {
        let mut survey = Survey { shrink: 1.0, ..Survey::default() };
        let unsettled = self.unsettled(x, pull, &mut survey.value);
        for &index in &unsettled {
            let (curve, pull) = (self.curves.at(index), pull[index]);
            let slopes = curve.slopes(x[index]);
            if slopes.0 >= slopes.1 {
                survey.moving.push(Unit::Single(index));
            } else if clamp(pull, slopes) != pull {
                survey.violators.push(((pull - clamp(pull, slopes)).abs(), Unit::Single(index)));
            }
            let allowed = clamp(pull, curve.all_slopes());
            if allowed != pull && allowed / pull > 0.0 {
                survey.shrink = survey.shrink.min(allowed / pull);
            }
        }
        for (index, group) in self.groups.iter().enumerate() {
            let (size, excess) =
                (group.norm(|member| x[member]), group.norm(|member| self.excess(member, pull[member])));
            survey.value += group.weight * size;
            if size > 0.0 {
                survey.moving.push(Unit::Group(index));
            } else if excess > group.weight {
                survey.violators.push((excess - group.weight, Unit::Group(index)));
            }
            if excess > group.weight && group.weight > 0.0 && self.curvature_in(group) == 0.0 {
                survey.shrink = survey.shrink.min(group.weight / excess);
            }
        }
        if !may_shrink {
            survey.shrink = 1.0;
        }
        for index in unsettled {
            let (curve, pull) = (self.curves.at(index), survey.shrink * pull[index]);
            let allowed = clamp(pull, curve.all_slopes());
            survey.gap += curve.gap(x[index], allowed);
            survey.note_outside(index, x[index], pull, pull - allowed);
        }
        self.groups.iter().for_each(|group| self.add_group_gap(group, x, pull, &mut survey));
        survey
    }

    /// The singles that can add to the gap. Adds the curves' values to `value`.
    fn unsettled(&self, x: &[f64], pull: &[f64], value: &mut f64) -> Vec<usize> {
        let (mut unsettled, mut count) = (vec![0; x.len()], 0);
        for (run, curve) in self.curves.runs() {
            // Most rest on one kink, which is looked up once.
            let rests_on = |slopes: (f64, f64)| slopes.0 <= 0.0 && 0.0 <= slopes.1 && slopes.0 < slopes.1;
            let usual = clamp(0.0, curve.domain());
            let (slopes, least) = (curve.slopes(usual), curve.value(usual));
            let (lower, upper) = if rests_on(slopes) { slopes } else { (f64::INFINITY, f64::NEG_INFINITY) };
            let first = count;
            for (index, (&x, &pull)) in run.clone().zip(x[run.clone()].iter().zip(&pull[run.clone()])) {
                unsettled[count] = index;
                count += usize::from(!((x == usual) & (lower <= pull) & (pull <= upper)));
            }
            *value += least * (run.len() - (count - first)) as f64;
            *value += unsettled[first..count].iter().map(|&index| curve.value(x[index])).sum::<f64>();
        }
        unsettled.truncate(count);
        unsettled.retain(|&index| !self.grouped[index]);
        unsettled
    }

    fn curvature_in(&self, group: &Group) -> f64 {
        group.members().next().map_or(0.0, |member| self.curves.at(member).0[0].curvature)
    }

    fn add_group_gap(&self, group: &Group, x: &[f64], pull: &[f64], survey: &mut Survey) {
        let (shrink, curvature) = (survey.shrink, self.curvature_in(group));
        let excess = |member: usize| self.excess(member, shrink * pull[member]);
        let beyond = (group.norm(excess) - group.weight).max(0.0);
        survey.gap += group.weight * group.norm(|member| x[member]);
        for member in group.members() {
            let (curve, pull) = (self.curves.at(member), shrink * pull[member]);
            survey.gap += curve.value(x[member]) - curve.value(0.0) - pull * x[member];
            if curvature == 0.0 && beyond > 0.0 {
                survey.note_outside(member, x[member], pull, excess(member) * beyond / (beyond + group.weight));
            }
        }
        if curvature > 0.0 {
            survey.gap += beyond * beyond / (2.0 * curvature);
        }
    }
}

impl Survey {
    fn note_outside(&mut self, variable: usize, x: f64, pull: f64, distance: f64) {
        if distance.abs() > 4.0 * f64::EPSILON * pull.abs() {
            self.gap += (distance * x).abs();
            self.outside.push((variable, distance.abs()));
        }
    }
}
