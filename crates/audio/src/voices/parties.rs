//! Says which voices are one party's. The side that answers may have several: a notice, a second agent, a person.

use std::collections::BTreeSet;
use std::ops::Range;

use earwitness_model::call::{Side, Spans};

use super::print::{Pool, Print};
use super::stretch::{Stretch, pool};
use super::{Leanings, PRESUMED};

/// Pools with a sameness over this are one voice. Two parties seldom reach 0.91, and one party's turn seldom falls to 0.95.
const ONE_VOICE: f32 = 0.945;
/// A first or last turn that is not this surely in its party's voice may be a stranger's that sounds like it.
const SURELY_ONE_VOICE: f32 = 0.985;
/// The likeliest halves of one short monologue are less far apart than this, though their sameness may be low by chance.
const LEAST_DISTANCE: f32 = 0.5;
/// Less speech than this, in trusted seconds, cannot be shown to be a voice of its own.
const LEAST_OWN_VOICE: f32 = 1.5;
/// A shorter first turn may be a "hello?" from either side.
const SHORTEST_GREETING_MS: i64 = 1200;

/// A call's stretches, each with the number of its voice.
struct Talk<'a> {
    stretches: &'a [Stretch],
    voice_of: Vec<usize>,
}

/// The voices of each of the two parties.
type Parties = [BTreeSet<usize>; 2];

pub fn leanings(stretches: &[Stretch], voice_of: Vec<usize>) -> Option<Leanings> {
    let talk = Talk { stretches, voice_of };
    let parties = talk.regrouped_by_turns(talk.most_unlike_parties()?);
    let body = talk.without_strangers_at_the_ends(&parties, ONE_VOICE)?;
    let sure_body = talk.without_strangers_at_the_ends(&parties, SURELY_ONE_VOICE).unwrap_or(body.clone());
    let talk = Talk { stretches: &stretches[body.clone()], voice_of: talk.voice_of[body.clone()].to_vec() };
    let [left, right] = talk.with_answerer_last(parties);
    let pools = [talk.pool(&left)?, talk.pool(&right)?];
    if pools[0].sameness(&pools[1]) > ONE_VOICE || pools[0].cost_of_joining(&pools[1]) < LEAST_DISTANCE {
        return None;
    }
    let voices = [talk.prints(&left), talk.prints(&right)];
    let leaning = |(at, stretch): (usize, &Stretch)| {
        let nearest =
            |side: Side| voices[side as usize].iter().map(|it| stretch.print.likeness(it)).fold(0.0, f32::max);
        let leaning = (nearest(Side::Right) - nearest(Side::Left)) * stretch.trust();
        let leaning = if sure_body.contains(&at) { leaning } else { leaning.clamp(-PRESUMED, PRESUMED) };
        // A stranger before or after the talk is presumed to be on the side that answered.
        (stretch.span, if body.contains(&at) { leaning } else { PRESUMED })
    };
    Some(Leanings {
        stretches: stretches.iter().enumerate().map(leaning).collect(),
        prints: pools.each_ref().map(Pool::print),
        strangers: Spans::joined(stretches[..body.start].iter().chain(&stretches[body.end..]).map(|it| it.span), 0),
    })
}

fn is_another_voice(one: &Pool, other: &Pool, most_sameness: f32) -> bool {
    one.weight >= LEAST_OWN_VOICE && one.sameness(other) <= most_sameness
}

impl Talk<'_> {
    fn pool(&self, voices: &BTreeSet<usize>) -> Option<Pool> {
        pool(self.stretches.iter().zip(&self.voice_of).filter(|(_, voice)| voices.contains(voice)).map(|(it, _)| it))
    }

    /// The print of the whole party, and of each voice that stands out from the rest of it.
    fn prints(&self, party: &BTreeSet<usize>) -> Vec<Print> {
        let own = party.iter().filter(|&&voice| self.stands_out(voice, party)).map(|&voice| BTreeSet::from([voice]));
        own.chain([party.clone()]).filter_map(|voices| Some(self.pool(&voices)?.print())).collect()
    }

    fn stands_out(&self, voice: usize, party: &BTreeSet<usize>) -> bool {
        let alone = BTreeSet::from([voice]);
        self.pool(&alone)
            .zip(self.pool(&(party - &alone)))
            .is_some_and(|(own, rest)| is_another_voice(&own, &rest, ONE_VOICE))
    }

    /// How often a voice of `one` follows a voice of `other`, or the other way round.
    fn changes(&self, one: &BTreeSet<usize>, other: &BTreeSet<usize>) -> usize {
        let is_change = |a: usize, b: usize| one.contains(&a) && other.contains(&b);
        self.voice_of.windows(2).filter(|pair| is_change(pair[0], pair[1]) || is_change(pair[1], pair[0])).count()
    }

    /// Of all the ways to make two parties that take turns, the one whose parties sound least alike.
    fn most_unlike_parties(&self) -> Option<Parties> {
        /// One party speaks, then the other, and then the first again.
        const FEWEST_CHANGES: usize = 2;
        let all: BTreeSet<usize> = self.voice_of.iter().copied().collect();
        let split = |bits: u32| {
            let chosen: BTreeSet<usize> = all.iter().copied().filter(|voice| bits >> voice & 1 == 1).collect();
            let parties = [&all - &chosen, chosen];
            let distance = self.pool(&parties[0])?.cost_of_joining(&self.pool(&parties[1])?);
            (self.changes(&parties[0], &parties[1]) >= FEWEST_CHANGES).then_some((parties, distance))
        };
        (1..1 << all.last()?).filter_map(split).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(parties, _)| parties)
    }

    /// A voice that talks with its own party, and not with the other, is the other's: an agent that has taken over.
    fn regrouped_by_turns(&self, mut parties: Parties) -> Parties {
        /// A notice or a last word changes with its own party once or twice.
        const MORE_CHANGES: usize = 3;
        for own in [0, 1] {
            for voice in parties[own].clone() {
                let alone = BTreeSet::from([voice]);
                let (rest, other) = (&parties[own] - &alone, &parties[1 - own]);
                // Its party's main voice talks with the other party as well, so only the lesser voice moves.
                let is_lesser = self.changes(&rest, other) > self.changes(&alone, other);
                if is_lesser
                    && self.changes(&alone, &rest) >= 2 * self.changes(&alone, other) + MORE_CHANGES
                    && self.stands_out(voice, &parties[own])
                {
                    parties[own].remove(&voice);
                    parties[1 - own].insert(voice);
                }
            }
        }
        parties
    }

    /// The stretches that are left without a notice before the talk, or another line's greeting after it.
    fn without_strangers_at_the_ends(&self, parties: &Parties, most_sameness: f32) -> Option<Range<usize>> {
        let all: Vec<usize> = (0..self.stretches.len()).collect();
        let start = self.leading_stranger(&all, parties, most_sameness);
        let backwards: Vec<usize> = all[start..].iter().rev().copied().collect();
        let end = all.len() - self.leading_stranger(&backwards, parties, most_sameness);
        (start < end).then_some(start..end)
    }

    /// How many of the stretches at the front of `order` are in a voice that neither party has later.
    fn leading_stranger(&self, order: &[usize], parties: &Parties, most_sameness: f32) -> usize {
        /// A notice is over within this many stretches, which is about a quarter of a minute.
        const LONGEST: usize = 12;
        let party_of = |at: usize| usize::from(parties[1].contains(&self.voice_of[at]));
        let pool_of = |places: &mut dyn Iterator<Item = usize>| pool(places.map(|at| &self.stretches[at]));
        let first_turn = order.iter().take_while(|&&at| party_of(at) == party_of(order[0])).count();
        let strangeness = |count: usize| {
            let front = pool_of(&mut order[..count].iter().copied())?;
            let later = |party| pool_of(&mut order[count..].iter().copied().filter(|&at| party_of(at) == party));
            let later = [later(0)?, later(1)?];
            let distance = later.iter().map(|party| front.cost_of_joining(party)).fold(f32::MAX, f32::min);
            later.iter().all(|party| is_another_voice(&front, party, most_sameness)).then_some((count, distance))
        };
        let strangest = (1..=first_turn.min(LONGEST)).filter_map(strangeness).max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((count, _)) = strangest else { return 0 };
        // What is left of the turn is the stranger's too, if it is too little to be anyone's greeting.
        let rest = pool_of(&mut order[count..first_turn].iter().copied());
        if rest.is_some_and(|rest| rest.weight >= LEAST_OWN_VOICE) { count } else { first_turn }
    }

    /// The party that first speaks at any length has answered the phone, as far as voices can show.
    fn with_answerer_last(&self, [first, second]: Parties) -> Parties {
        let voiced: Vec<_> = self.stretches.iter().zip(self.voice_of.iter().map(|it| first.contains(it))).collect();
        let mut turns = voiced.chunk_by(|a, b| a.1 == b.1);
        let greeting = turns.find(|turn| turn.iter().map(|it| it.0.span.len_ms()).sum::<i64>() >= SHORTEST_GREETING_MS);
        if greeting.is_some_and(|turn| turn[0].1) { [second, first] } else { [first, second] }
    }
}
