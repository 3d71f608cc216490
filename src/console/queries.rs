//! Read-only console commands.

use serde_json::{Map, json};

use super::{CommandOutput, parser::COMMANDS, story};
use crate::{
    analysis::PlayerKnowledge,
    content::{CreatureDefinition, Id, Stat, TargetKind},
    grid::GridPosition,
    localization,
    simulation::{ActionError, Activation, Actor, ActorId, GameReader, Intent, combat::AttackOdds},
};

pub enum QueryCommand {
    Sheet(Option<ActorId>),
    Odds(ActorId),
    Morale(ActorId),
    Party,
    Abilities,
    Preview(Activation, GridPosition),
    Tile(GridPosition),
    Inventory,
    Journal,
    Replies,
    Flags,
    Bestiary(Option<Id<CreatureDefinition>>),
    Surroundings,
    Landmarks,
    Map,
    Help,
}

impl QueryCommand {
    pub fn run_query(self, game: &GameReader) -> Result<CommandOutput, String> {
        let knowledge = PlayerKnowledge::new(game);
        let find_actor =
            |id: ActorId| knowledge.find_actor(id).ok_or_else(|| format!("You see no creature with the id {}.", id.0));
        Ok(match self {
            QueryCommand::Sheet(None) => query_sheet(&knowledge.hero),
            QueryCommand::Sheet(Some(id)) => query_sheet(&find_actor(id)?),
            QueryCommand::Odds(id) if id == knowledge.hero.id => {
                return Err("That is you. Name another creature.".into());
            }
            QueryCommand::Odds(id) => query_odds(&knowledge, &find_actor(id)?),
            QueryCommand::Morale(id) => query_morale(&knowledge, &find_actor(id)?),
            QueryCommand::Party => query_party(&knowledge),
            QueryCommand::Abilities => query_abilities(&knowledge),
            QueryCommand::Preview(activation, target) => query_preview(&knowledge, activation, target)?,
            QueryCommand::Tile(position) => CommandOutput::from_lines(
                localization::describe_terrain(&knowledge, position).into_iter().map(|line| line.text).collect(),
            ),
            QueryCommand::Inventory => query_inventory(&knowledge),
            QueryCommand::Surroundings => query_surroundings(&knowledge),
            QueryCommand::Flags => CommandOutput::from_lines(vec![format!(
                "Set: {}.",
                game.state.flags.iter().map(|flag| &**flag).collect::<Vec<_>>().join(", ")
            )]),
            QueryCommand::Bestiary(Some(definition_id))
                if game.state.get_record(definition_id).defeated_count == 0
                    && knowledge.visible_actors.iter().all(|other| other.definition_id != definition_id) =>
            {
                return Err("You have beaten none of those, and see none.".into());
            }
            QueryCommand::Bestiary(Some(definition_id)) => CommandOutput::from_lines(
                localization::describe_creature(knowledge.content, definition_id)
                    .into_iter()
                    .map(|line| line.text)
                    .collect(),
            ),
            QueryCommand::Bestiary(None) => {
                let lines = game.state.records.iter().map(|(&definition_id, record)| {
                    format!(
                        "{} ({}): {} beaten",
                        knowledge.content[definition_id].name,
                        knowledge.content.get_key(definition_id),
                        record.defeated_count
                    )
                });
                CommandOutput::from_lines(lines.collect())
            }
            QueryCommand::Journal => {
                let (lines, quests) = story::format_journal(&knowledge);
                CommandOutput::from_lines(lines).with_field("quests", quests)
            }
            QueryCommand::Replies => {
                let conversation = knowledge.get_conversation().ok_or_else(|| {
                    localization::describe_action_error(knowledge.content, ActionError::NoActiveDialogue)
                })?;
                CommandOutput::from_lines(
                    [localization::format_speech(knowledge.content, conversation.speaker, conversation.text)]
                        .into_iter()
                        .chain(story::format_prompt(&knowledge))
                        .collect(),
                )
            }
            QueryCommand::Landmarks => {
                let lines = knowledge.list_landmarks().into_iter().map(|(position, landmark)| {
                    let (name, _) = localization::describe_landmark(knowledge.content, &landmark);
                    format!(
                        "{name} at {},{}; {}",
                        position.x,
                        position.y,
                        localization::format_offset(knowledge.hero.position, position)
                    )
                });
                CommandOutput::from_lines(lines.collect())
            }
            QueryCommand::Map => {
                let rows = localization::render_known_level(&knowledge);
                CommandOutput::from_lines(rows.clone()).with_field("rows", rows.into())
            }
            QueryCommand::Help => CommandOutput::from_lines(
                COMMANDS.iter().map(|(usage, description, _)| format!("{usage:25} {description}")).collect(),
            ),
        })
    }
}

fn summarize_actor(actor: &Actor) -> String {
    let (name, position) = (&actor.get_definition().name, actor.position);
    let health = format!("{}/{} health", actor.get_health(), actor.get_max_hp());
    format!(
        "{} {name} at {},{}: {health}, {}",
        actor.id.0,
        position.x,
        position.y,
        localization::describe_behavior(actor)
    )
}

fn query_sheet(actor: &Actor) -> CommandOutput {
    let (stats, content) = (&actor.stats, actor.stats.content);
    let mut lines = vec![summarize_actor(actor)];
    for stat in Stat::ALL.into_iter().filter(|stat| actor.has_morale() || !stat.is_temperament()) {
        let terms =
            localization::list_stat_sources(stats, stat).into_iter().map(|(name, amount)| format!("{amount:+} {name}"));
        let line = format!(
            "{:16}{:>4}  {}",
            localization::get_stat_name(stat),
            stats.get(stat),
            terms.collect::<Vec<_>>().join(", ")
        );
        lines.push(line.trim_end().into());
    }
    for (skill, level) in actor.iter_known_skills() {
        lines.push(format!(
            "{} {level}%: {}",
            content[skill].name,
            localization::describe_skill_effects(content, skill, level).join(" ")
        ));
    }
    lines.extend(localization::describe_traits(content, actor.get_definition()).into_iter().map(|line| line.text));
    for active_effect in &stats.effects.0 {
        let effect = &content[active_effect.effect];
        lines.push(format!(
            "{}, {} turns left: {}",
            effect.name,
            active_effect.turns_left,
            localization::describe_status_effect(content, effect)
        ));
    }
    let layers: Map<_, _> =
        Stat::ALL.into_iter().map(|stat| (stat.key().into(), json!(stats.compute_layers(stat)))).collect();
    CommandOutput::from_lines(lines).with_field("layers", layers.into())
}

fn query_odds(knowledge: &PlayerKnowledge, other: &Actor) -> CommandOutput {
    let (hero, forecast) = (&knowledge.hero, knowledge.forecast_fight(other));
    let mut output = CommandOutput::from_lines(forecast.map(localization::format_forecast).into_iter().collect())
        .with_field("fight", json!(forecast));
    for (label, key, attacker, target) in [("You", "odds", hero, other), ("It", "odds_against", other, hero)] {
        let odds = AttackOdds::from_actors(attacker, target);
        output.lines.push(format!("{label}: {}", localization::format_odds(odds)));
        output.lines.extend(localization::explain_attack(attacker, target).into_iter().map(|line| format!("  {line}")));
        output = output.with_field(key, json!(odds));
    }
    if let Some((ability, odds)) = knowledge.get_telegraphed_attack(other) {
        output.lines.push(format!(
            "It is winding up {}. If you stay: {}",
            knowledge.content[ability].name,
            localization::format_odds(odds)
        ));
        output = output.with_field("odds_against", json!(odds));
    }
    output
}

fn query_morale(knowledge: &PlayerKnowledge, actor: &Actor) -> CommandOutput {
    let Some(assessment) = knowledge.assess_morale(actor) else {
        return CommandOutput::from_lines(vec![
            if actor.has_morale() {
                "There is no fight for them to weigh."
            } else {
                "It is mindless, and never wavers."
            }
            .into(),
        ]);
    };
    let terms = localization::list_morale_terms(&assessment);
    let term_lines = terms.iter().map(|(label, points)| format!("  {points:+} {label}"));
    let total_line =
        format!("  = nerve {}. {}", assessment.nerve, localization::describe_nerve_thresholds(knowledge.content));
    let lines =
        [localization::summarize_morale(&assessment)].into_iter().chain(term_lines).chain([total_line]).collect();
    let stance = format!("{:?}", assessment.stance).to_lowercase();
    CommandOutput::from_lines(lines)
        .with_field("judgement", json!({ "stance": stance, "nerve": assessment.nerve, "terms": terms }))
}

fn query_party(knowledge: &PlayerKnowledge) -> CommandOutput {
    let mut lines = Vec::new();
    for companion in knowledge.list_companions() {
        lines.push(summarize_actor(&companion));
        for order in knowledge.list_orders(&companion) {
            let response = knowledge.validate_intent(Intent::Order(companion.id, order)).map_or_else(
                |error| localization::describe_action_error(knowledge.content, error),
                |()| "Willing.".into(),
            );
            lines.push(format!("  {}: {response}", localization::describe_order(knowledge, order)));
        }
    }
    CommandOutput::from_lines(if lines.is_empty() { vec!["Nobody is with you.".into()] } else { lines })
}

fn join_lines(lines: Vec<localization::LogLine>) -> String {
    lines.into_iter().map(|line| line.text.trim_end_matches('.').to_owned()).collect::<Vec<_>>().join("; ")
}

fn query_abilities(knowledge: &PlayerKnowledge) -> CommandOutput {
    let content = knowledge.content;
    let lines = knowledge.hero.list_activations().into_iter().filter_map(|activation| {
        let status = knowledge
            .validate_activation(activation)
            .map_or_else(|error| localization::describe_action_error(content, error), |()| "Ready.".into());
        Some(format!(
            "{}: {}. {status}",
            content.get_key(activation.get_ability()?),
            join_lines(localization::describe_activation(&knowledge.hero, activation))
        ))
    });
    CommandOutput::from_lines(lines.collect())
}

fn query_preview(
    knowledge: &PlayerKnowledge,
    activation: Activation,
    target: GridPosition,
) -> Result<CommandOutput, String> {
    let is_untargeted = activation.get_target_kind(knowledge.content) == TargetKind::Nothing;
    let preview =
        knowledge.preview_action(Some(activation), if is_untargeted { knowledge.hero.position } else { target });
    preview.validation.map_err(|error| localization::describe_action_error(knowledge.content, error))?;
    let affected_actors = preview.affected_actors.iter().map(|(actor, odds)| match odds {
        Some(odds) => format!("{}; {}", summarize_actor(actor), localization::format_odds(*odds)),
        None => summarize_actor(actor),
    });
    let warning = preview.friendly_fire.then(|| "It would harm your own side.".into());
    let landing_warning =
        preview.landing_hazard.and_then(|hazard| localization::describe_landing_hazard(knowledge.content, hazard));
    let lines = [format!("Tiles covered: {}.", preview.area.len())]
        .into_iter()
        .chain(affected_actors)
        .chain(warning)
        .chain(landing_warning);
    let affected_actors = preview.affected_actors.iter().map(|(actor, odds)| json!({ "id": actor.id, "odds": odds }));
    Ok(CommandOutput::from_lines(lines.collect())
        .with_field("area", json!(preview.area))
        .with_field("victims", affected_actors.collect()))
}

fn query_inventory(knowledge: &PlayerKnowledge) -> CommandOutput {
    let (content, hero) = (knowledge.content, &knowledge.hero);
    let describe_entry =
        |item| format!("({}): {}", content.get_key(item), join_lines(localization::describe_item(content, item)));
    let equipped_items = content.list_sorted_slots().into_iter().map(|slot| match hero.stats.equipment.get(slot) {
        Some(item) => format!("{}: {} {}", content.get_key(slot), content[item].name, describe_entry(item)),
        None => format!("{}: nothing", content.get_key(slot)),
    });
    let carried_items =
        hero.inventory.stacks.iter().map(|&stack| {
            format!("{} {}", localization::format_stack_name(content, stack), describe_entry(stack.item))
        });
    CommandOutput::from_lines(
        equipped_items.chain(carried_items).chain([format!("{} gold", hero.inventory.gold)]).collect(),
    )
}

fn query_surroundings(knowledge: &PlayerKnowledge) -> CommandOutput {
    let content = knowledge.content;
    let location = format!(
        "{}{}",
        content[knowledge.get_level_id()].name,
        knowledge.get_time().map_or_default(|time| format!(", {}", localization::format_time(time)))
    );
    let describe_actor = |other: &Actor| {
        let offset = localization::format_offset(knowledge.hero.position, other.position);
        let suffix = if other.faction.is_hostile_to(knowledge.hero.faction) {
            ", hostile"
        } else if knowledge.has_new_dialogue(other) {
            ", with something to say"
        } else {
            ""
        };
        format!("{}{suffix}; {offset}", summarize_actor(other))
    };
    let mut lines: Vec<_> = [location, summarize_actor(&knowledge.hero)]
        .into_iter()
        .chain(knowledge.visible_actors.iter().map(describe_actor))
        .collect();
    let objects = knowledge.list_objects().filter(|object| knowledge.can_see(object.position));
    let objects = objects.map(|object| {
        (
            object.position,
            format!(
                "{} ({})",
                localization::describe_object(content, object.kind),
                localization::get_object_category(content, object.kind)
            ),
        )
    });
    let tiles = knowledge
        .get_remembered_tiles()
        .positions()
        .filter_map(|position| Some((position, knowledge.get_tile(position)?)));
    let stairs = tiles
        .filter(|&(position, tile)| {
            tile.stair_direction.is_some()
                || knowledge.can_see(position) && (tile.dialogue.is_some() || tile.opens_to.is_some())
        })
        .map(|(position, tile)| (position, tile.name.to_string()));
    let traps = knowledge
        .list_traps()
        .filter(|placed_trap| !placed_trap.is_seen_triggered)
        .map(|placed_trap| (placed_trap.position, content[placed_trap.trap].name.to_string()));
    let item_targets = knowledge
        .list_item_targets()
        .into_iter()
        .map(|(position, item)| (position, format!("a place to use the {}", content[item].name)));
    let threats = knowledge.threatened_tiles.iter().map(|&position| (position, "a great blow will land".into()));
    lines.extend(objects.chain(stairs).chain(item_targets).chain(traps).chain(threats).map(|(position, name)| {
        format!(
            "{name} at {},{}; {}",
            position.x,
            position.y,
            localization::format_offset(knowledge.hero.position, position)
        )
    }));
    for perk in knowledge.list_offered_perks() {
        lines.push(format!(
            "On offer: `choose {}` for {}",
            content.get_key(perk),
            join_lines(localization::describe_perk(content, &content[perk]))
        ));
    }
    CommandOutput::from_lines(lines)
}
