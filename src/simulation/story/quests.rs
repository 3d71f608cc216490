//! The quest journal and the epilogue. Both are recomputed from the game state on each call, so neither goes stale.

use bevy::prelude::*;

use crate::{
    content::{ConditionalText, Content, Id, Quest, QuestStatus},
    simulation::{
        GameEvent, GameEvents, GameReader, GameState, LazyParams, MapEventsSettled, Simulate, SimulationSystems,
    },
};

impl<'w> GameReader<'w, '_> {
    /// Returns the last of `cases` whose conditions are met, with its index.
    pub fn find_matching_case(&self, cases: &'w [ConditionalText]) -> Option<(usize, &'w ConditionalText)> {
        let hero = self.get_hero();
        cases.iter().enumerate().rfind(|(_, case)| self.are_conditions_met(&hero, &case.conditions))
    }

    /// Returns the last stage of `quest` whose conditions are met, with its index. An announced `Done` stage takes
    /// precedence over a `Failed` stage while its conditions are still met.
    fn get_quest_stage(&self, quest: Id<Quest>) -> Option<(usize, &'w ConditionalText)> {
        let stages = &self.content[quest].stages;
        let last_stage = self.find_matching_case(stages)?;
        if last_stage.1.status == QuestStatus::Failed
            && let Some(&index) = self.state.announced_quest_stages.get(self.content.get_key(quest))
            && let Some(announced_stage) = stages.get(index)
            && announced_stage.status == QuestStatus::Done
            && self.are_conditions_met(&self.get_hero(), &announced_stage.conditions)
        {
            return Some((index, announced_stage));
        }
        Some(last_stage)
    }

    /// Returns each started quest with its current stage, `QuestStatus::Open` quests first.
    pub fn build_journal(&self) -> Vec<(Id<Quest>, &'w ConditionalText)> {
        let started_quests = self.content.quests.iter().filter_map(|(id, _)| Some((id, self.get_quest_stage(id)?.1)));
        let mut journal: Vec<_> = started_quests.collect();
        journal.sort_by_key(|&(id, stage)| (stage.status, self.content[id].order));
        journal
    }

    pub fn list_completed_quests(&self) -> Vec<Id<Quest>> {
        self.build_journal()
            .into_iter()
            .filter(|(_, stage)| stage.status == QuestStatus::Done)
            .map(|(quest, _)| quest)
            .collect()
    }

    pub fn build_epilogue(&self) -> Vec<&'w ConditionalText> {
        let mut endings: Vec<_> = self.content.endings.iter().map(|(_, ending)| ending).collect();
        endings.sort_by_key(|ending| ending.order);
        endings.into_iter().filter_map(|ending| Some(self.find_matching_case(&ending.text_variants)?.1)).collect()
    }
}

pub fn plugin(app: &mut App) {
    app.add_systems(Simulate, announce_quest_stages.in_set(SimulationSystems::Quests));
}

fn announce_quest_stages(
    mut settled: MessageReader<MapEventsSettled>,
    content: Res<Content>,
    mut params: LazyParams<(GameReader, ResMut<GameState>)>,
    mut events: ResMut<GameEvents>,
) {
    settled.clear();
    let game = params.p0();
    // A level that the hero starts unequipped is a sandbox, and no part of the story.
    if !events.take_dirty_flag()
        || game.factions.player.is_none()
        || game.state.is_game_over()
        || content[game.level.level_id].starts_unequipped
    {
        return;
    }
    let stages = content.quests.iter().filter_map(|(quest, _)| Some((quest, game.get_quest_stage(quest)?.0)));
    let new_stages: Vec<_> = stages
        .filter(|(quest, stage)| game.state.announced_quest_stages.get(content.get_key(*quest)) != Some(stage))
        .collect();
    for (quest, stage) in new_stages {
        params.p1().announced_quest_stages.insert(content.get_key(quest).into(), stage);
        events.push(GameEvent::QuestProgressed { quest, stage });
    }
}
