//! Input handling on the map: opening other screens, hero actions, replay controls and the inspector.

use bevy::prelude::*;

use super::{
    dispatch::{HandleInput, InputSystems},
    messages::{IntentRequest, TargetingRequest, TravelRequest},
};
use crate::{
    analysis::{PlayerKnowledge, TravelGoal},
    client::{
        action::InputAction,
        game_events::process_game_events,
        navigator::Navigator,
        replay::step_replay,
        replay_viewer::ReplayViewer,
        screen::{PageId, Screen},
        state::{HotbarSlots, Inspector},
    },
    game::{DebugCommand, Game},
    grid::Direction,
    simulation::{Activation, GameReader, GameState, GameStatus, Intent},
};

pub fn plugin(app: &mut App) {
    let play_systems = (
        open_screens,
        request_hero_actions.run_if(not(resource_exists::<ReplayViewer>)),
        control_replay.run_if(resource_exists::<ReplayViewer>),
    );
    app.add_systems(
        HandleInput,
        (play_systems.run_if(in_state(Screen::Play)), toggle_inspector.run_if(not(in_state(Screen::Page))))
            .run_if(on_message::<InputAction>)
            .in_set(InputSystems::Screens),
    );
}

fn open_screens(
    mut actions: MessageReader<InputAction>,
    game: GameReader,
    replay_viewer: Option<Res<ReplayViewer>>,
    mut navigator: Navigator,
) {
    let is_live = replay_viewer.is_none();
    for &action in actions.read() {
        match action {
            InputAction::Look => {
                let knowledge = PlayerKnowledge::new(&game);
                navigator.show_look(knowledge.visible_actors.first().unwrap_or(&knowledge.hero).position);
            }
            InputAction::InspectTile(tile) => navigator.show_look(tile),
            InputAction::Back if is_live && game.state.status != GameStatus::Playing => {
                navigator.show_page(PageId::GameOver)
            }
            InputAction::Back => navigator.show_page(PageId::Menu),
            InputAction::OpenConsole if is_live => navigator.show_console(),
            InputAction::OpenPage(page) => navigator.show_page(page),
            InputAction::ExplainStat(stat) => {
                navigator.show_page(PageId::CharacterSheet(None));
                navigator.page.selected_index = stat as usize;
            }
            InputAction::Drop | InputAction::Throw if is_live => navigator.show_page(PageId::Inventory),
            _ => {}
        }
    }
}

/// A single intent, the goal of an auto-travel, or an activation to target.
enum HeroAction {
    Submit(Intent),
    Travel(TravelGoal),
    Target(Option<Activation>),
}

fn request_hero_actions(
    mut actions: MessageReader<InputAction>,
    game: GameReader,
    hotbar: Res<HotbarSlots>,
    mut intents: MessageWriter<IntentRequest>,
    mut travel: MessageWriter<TravelRequest>,
    mut targeting: MessageWriter<TargetingRequest>,
) {
    let knowledge = PlayerKnowledge::new(&game);
    for &action in actions.read() {
        match choose_hero_action(&knowledge, hotbar.resolve_action(action)) {
            Some(HeroAction::Submit(intent)) => {
                intents.write(IntentRequest::new(intent));
            }
            Some(HeroAction::Travel(goal)) => {
                travel.write(TravelRequest::Start(goal));
            }
            Some(HeroAction::Target(activation)) => {
                targeting.write(TargetingRequest(activation));
            }
            None => {}
        }
    }
}

fn choose_hero_action(knowledge: &PlayerKnowledge, action: InputAction) -> Option<HeroAction> {
    let hero_position = knowledge.hero.position;
    let get_tile_intent =
        || if knowledge.validate_intent(Intent::Take).is_ok() { Intent::Take } else { Intent::UseStairs };
    Some(match action {
        InputAction::Direction(direction) => HeroAction::Submit(Intent::Move(direction)),
        InputAction::SubmitIntent(intent) => HeroAction::Submit(intent),
        InputAction::Travel(goal) => HeroAction::Travel(goal),
        InputAction::Next => HeroAction::Travel(TravelGoal::Fight),
        InputAction::Confirm => HeroAction::Submit(get_tile_intent()),
        InputAction::ClickTile(tile) if tile == hero_position => {
            let intent = get_tile_intent();
            HeroAction::Submit(if knowledge.validate_intent(intent).is_ok() { intent } else { Intent::Wait })
        }
        InputAction::ClickTile(tile)
            if knowledge.list_enemies().any(|enemy| enemy.position == tile)
                && knowledge.validate_intent(Intent::Attack(tile)).is_ok() =>
        {
            HeroAction::Submit(Intent::Attack(tile))
        }
        InputAction::ClickTile(tile) => HeroAction::Travel(knowledge.choose_travel_goal(tile)),
        InputAction::Stairs(stair_direction)
            if knowledge.get_stair_direction(hero_position) == Some(stair_direction) =>
        {
            HeroAction::Submit(Intent::UseStairs)
        }
        InputAction::Stairs(stair_direction) => HeroAction::Travel(TravelGoal::Stairs(stair_direction)),
        InputAction::Explore => HeroAction::Travel(TravelGoal::Explore),
        InputAction::Aim => HeroAction::Target(None),
        InputAction::Activate(activation) => HeroAction::Target(Some(activation)),
        _ => return None,
    })
}

fn control_replay(mut actions: MessageReader<InputAction>, mut viewer: ResMut<ReplayViewer>, mut commands: Commands) {
    for action in actions.read() {
        match action {
            InputAction::SubmitIntent(Intent::Wait) => viewer.is_paused ^= true,
            InputAction::Direction(Direction::North) => viewer.change_speed(1),
            InputAction::Direction(Direction::South) => viewer.change_speed(-1),
            InputAction::Direction(Direction::East) => {
                viewer.is_paused = true;
                commands.queue(step_replay);
            }
            _ => {}
        }
    }
}

/// Enabling the inspector marks the game as a practice game, because it reveals hidden state.
fn toggle_inspector(
    mut actions: MessageReader<InputAction>,
    game_state: Res<GameState>,
    replay_viewer: Option<Res<ReplayViewer>>,
    mut inspector: ResMut<Inspector>,
    mut commands: Commands,
) {
    if actions.read().any(|&action| action == InputAction::ToggleInspector) {
        inspector.is_enabled ^= true;
        if inspector.is_enabled && replay_viewer.is_none() && !game_state.is_practice {
            commands.queue(mark_practice_game);
        }
    }
}

fn mark_practice_game(world: &mut World) {
    if world.execute_command(DebugCommand::MarkPractice).is_ok() {
        process_game_events(world);
    }
}
