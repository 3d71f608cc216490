//! Simulated fights between two teams, both controlled by the game's AI.

use std::ops::AddAssign;

use serde::Serialize;

use crate::{
    analysis::{FightResult, SimulationArena},
    content::{Content, CreatureDefinition, Id, Item},
    grid::{DistanceMap, GridPosition},
    simulation::{self, CreatureBundle, Faction, GameState, Identity, Level},
};

const MAX_TEAM_SIZE: usize = 100;

/// The creature definition and equipment of each fighter.
#[derive(Clone)]
pub struct Team(Vec<(Id<CreatureDefinition>, Vec<Id<Item>>)>);

impl Team {
    /// Parses `barbarian+chain+axe`, `wolf*3` or `wolf_leader,wolf*2`. A playable class gets only the listed equipment.
    pub fn parse(content: &Content, text: &str) -> Result<Self, String> {
        let mut fighters = Vec::new();
        for group in text.split(',') {
            let mut count = 1_usize;
            let mut names = Vec::new();
            for part in group.split('+') {
                let (name, multiplier) = part.split_once('*').unwrap_or((part, "1"));
                let multiplier = multiplier.trim().parse().ok().filter(|&multiplier: &usize| multiplier > 0);
                count = count
                    .saturating_mul(multiplier.ok_or_else(|| format!("`{part}`: a count is a whole number from 1"))?);
                names.push(name.trim());
            }
            if fighters.len().saturating_add(count) > MAX_TEAM_SIZE {
                return Err(format!("a side has at most {MAX_TEAM_SIZE} fighters"));
            }
            let definition_id = content.creatures.find(names[0])?;
            let mut equipment_items =
                names[1..].iter().map(|name| content.items.find(name)).collect::<Result<Vec<_>, _>>()?;
            validate_equipment(content, &equipment_items)?;
            if !content[definition_id].playable {
                equipment_items.extend(content[definition_id].equipment.iter());
            }
            fighters.extend(std::iter::repeat_n((definition_id, equipment_items), count));
        }
        Ok(Self(fighters))
    }

    fn has_party_member(&self, content: &Content) -> bool {
        self.0
            .iter()
            .any(|&(definition_id, _)| content[definition_id].playable || content[definition_id].personality.companion)
    }
}

fn validate_equipment(content: &Content, equipment_items: &[Id<Item>]) -> Result<(), String> {
    let mut equipment = simulation::Equipment::default();
    for &item in equipment_items.iter().filter(|&&item| content[item].slot.is_some()) {
        let slot = equipment
            .find_free_slot(content, item)
            .ok_or_else(|| format!("no free slot takes `{}`", content.get_key(item)))?;
        equipment.insert(slot, item);
    }
    Ok(())
}

/// Totals over many fights. `wins` and `losses` are those of the first team.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct DuelStatistics {
    #[serde(rename = "fights")]
    pub fight_count: u64,
    pub wins: u64,
    pub losses: u64,
    pub draws: u64,
    /// The total for both teams.
    #[serde(rename = "swings")]
    pub attack_count: u64,
    /// The number of fighters that fled, per team. `surrenders` is indexed the same way.
    #[serde(rename = "flights")]
    pub escapes: [u64; 2],
    pub surrenders: [u64; 2],
    #[serde(skip)]
    pub ticks: u64,
    /// Each team's total remaining health over the fights that it won.
    #[serde(skip)]
    pub remaining_health: [u64; 2],
}

impl AddAssign for DuelStatistics {
    fn add_assign(&mut self, other: Self) {
        self.fight_count += other.fight_count;
        self.wins += other.wins;
        self.losses += other.losses;
        self.draws += other.draws;
        self.attack_count += other.attack_count;
        self.ticks += other.ticks;
        for team in 0..2 {
            self.escapes[team] += other.escapes[team];
            self.surrenders[team] += other.surrenders[team];
            self.remaining_health[team] += other.remaining_health[team];
        }
    }
}

/// An arena with two teams at their start positions.
pub struct Duel {
    arena: SimulationArena,
    /// The fighters, indexed by the team that has the hero's faction.
    rosters: [Vec<CreatureBundle>; 2],
    /// The team with the hero's faction, if exactly one team has a playable class or a companion. Otherwise the role
    /// alternates by seed to avoid bias.
    hero_team: Option<usize>,
}

impl Duel {
    /// The front rows of the two teams start `distance` tiles apart.
    pub fn new(content: &Content, teams: &[Team; 2], distance: i32) -> Result<Self, String> {
        let arena = SimulationArena::new(content);
        let positions = compute_start_positions(content, &arena.level, teams, distance)
            .ok_or("the fighters do not fit on the duel's level")?;
        let hero_team = match teams.each_ref().map(|team| team.has_party_member(content)) {
            [true, false] => Some(0),
            [false, true] => Some(1),
            _ => None,
        };
        Ok(Self {
            arena,
            rosters: [0, 1].map(|hero_team| build_roster(content, teams, &positions, hero_team)),
            hero_team,
        })
    }

    /// Runs one fight for each of `seeds`. Each result depends only on its seed.
    #[inline(never)]
    pub fn run_fights(&mut self, seeds: impl Iterator<Item = u64>) -> DuelStatistics {
        let hero_team = |seed: u64| self.hero_team.unwrap_or((seed % 2) as usize);
        let mut total = DuelStatistics::default();
        self.arena.simulate_fights(seeds.map(|seed| (&self.rosters[hero_team(seed)][..], seed)), 0, |fight, seed| {
            total += DuelStatistics::from_fight(&fight, hero_team(seed));
            true
        });
        total
    }
}

impl DuelStatistics {
    /// `hero_team` is the index of the team that had the hero's faction.
    fn from_fight(fight: &FightResult, hero_team: usize) -> Self {
        let order_by_team = |by_faction: [u64; 2]| [by_faction[hero_team], by_faction[1 - hero_team]];
        let [wins, losses] =
            order_by_team([[true, false], [false, true]].map(|survivors| u64::from(fight.has_survivors == survivors)));
        DuelStatistics {
            fight_count: 1,
            wins,
            losses,
            draws: 1 - wins - losses,
            attack_count: fight.attack_count,
            escapes: order_by_team(fight.flee_counts),
            surrenders: order_by_team(fight.surrender_counts),
            ticks: fight.ticks,
            remaining_health: [wins * fight.remaining_health, losses * fight.remaining_health],
        }
    }
}

/// Places each team around its first fighter, on or behind its front row. Returns `None` if a team does not fit.
fn compute_start_positions(
    content: &Content,
    level: &Level,
    teams: &[Team; 2],
    distance: i32,
) -> Option<[Vec<GridPosition>; 2]> {
    let west = level.entry.x - distance / 2;
    let positions = [(0, west, -1), (1, west + distance, 1)].map(|(team, front_x, rear_sign)| {
        let leader_position =
            Some(GridPosition::new(front_x, level.entry.y)).filter(|&position| level.tiles.contains(position))?;
        let is_available = |position: GridPosition| {
            (position.x - front_x) * rear_sign >= 0
                && level.get_tile(content, position).is_some_and(|tile| tile.is_open())
        };
        let mut positions = DistanceMap::new(level.tiles.size(), leader_position).list_reachable(is_available).to_vec();
        positions.sort_by_key(|position| {
            ((position.x - front_x).abs() * 2 + (position.y - leader_position.y).abs(), position.y)
        });
        positions.get(..teams[team].0.len()).map(<[GridPosition]>::to_vec)
    });
    let [west, east] = positions;
    Some([west?, east?])
}

fn build_roster(
    content: &Content,
    teams: &[Team; 2],
    positions: &[Vec<GridPosition>; 2],
    hero_team: usize,
) -> Vec<CreatureBundle> {
    let (mut state, mut roster) = (GameState::new(0), Vec::<CreatureBundle>::new());
    for team in [hero_team, 1 - hero_team] {
        for (&(definition_id, ref equipment_items), &position) in teams[team].0.iter().zip(&positions[team]) {
            let faction = match team == hero_team {
                false => Faction::Enemy,
                true if content[definition_id].playable
                    && roster.iter().all(|creature| creature.identity.faction != Faction::Hero) =>
                {
                    Faction::Hero
                }
                true => Faction::Ally,
            };
            let mut fighter = CreatureBundle::new(
                content,
                Identity::new(state.allocate_actor_id(), definition_id, faction),
                position,
                equipment_items,
            );
            fighter.ai.set_hunt_goal(positions[1 - team][0], 0, &content.rules.perception);
            roster.push(fighter);
        }
    }
    roster
}
