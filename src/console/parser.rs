//! Parses a command line into a [`ConsoleRequest`].

use std::{path::PathBuf, str::FromStr};

use super::queries::QueryCommand;
use crate::{
    analysis::TravelGoal,
    content::{Content, Id, Item, LevelDefinition, Row, StairDirection, format_unknown_name},
    game::{DebugCommand, GameCommand},
    grid::{Direction, GridPosition},
    simulation::{Activation, ActorId, Intent, Order, Trade, Transaction},
};

pub enum ConsoleRequest {
    Command(GameCommand),
    Travel(TravelGoal),
    /// Applies the item if the position is one of its item targets, and otherwise uses the activation on that position.
    UseOn(Id<Item>, GridPosition, Activation),
    TalkAt(GridPosition),
    Query(QueryCommand),
    Save(PathBuf),
    Rewind(Option<usize>),
    Inspect(GridPosition),
    Reload,
}

type ArgumentParser = fn(&mut Arguments) -> Result<ConsoleRequest, String>;

/// The usage string, description and argument parser of each command.
pub const COMMANDS: &[(&str, &str, ArgumentParser)] = &[
    ("move n|ne|e|se|s|sw|w|nw", "step, attack or open", |args| to_request(Intent::Move(args.read_direction()?))),
    ("wait", "pass a turn", |_| to_request(Intent::Wait)),
    ("attack X Y", "strike or shoot whoever is there", |args| to_request(Intent::Attack(args.read_position()?))),
    ("fight", "attack the nearest enemy, or step toward it", |_| Ok(ConsoleRequest::Travel(TravelGoal::Fight))),
    ("take", "pick up the top item here", |_| to_request(Intent::Take)),
    ("drop ITEM", "drop one", |args| to_request(Intent::Drop(args.read_id()?))),
    ("equip ITEM", "wear or wield a carried item", |args| to_request(Intent::Equip(args.read_id()?))),
    ("remove SLOT", "put what is worn back in the pack", |args| to_request(Intent::Unequip(args.read_id()?))),
    ("use ITEM [X Y]", "drink, read or wave it; with X Y, throw, aim or apply it", |args| args.read_item_use()),
    ("cast ABILITY [X Y]", "use an ability", |args| {
        to_request(Intent::Activate(Activation::Ability(args.read_id()?), args.read_optional_position()?))
    }),
    ("stairs", "take the stairs here", |_| to_request(Intent::UseStairs)),
    ("choose PERK", "make a level-up choice", |args| to_request(Intent::ChoosePerk(args.read_id()?))),
    ("order WHO follow|hold|retreat|attack WHO|fetch X Y", "give a companion an order", |args| {
        to_request(Intent::Order(args.read_actor_id()?, args.read_order()?))
    }),
    ("hand WHO ITEM", "give a companion an item", |args| {
        to_request(Intent::Trade(args.read_actor_id()?, Trade::Give(args.read_id()?)))
    }),
    ("outfit WHO ITEM", "have a companion equip it", |args| {
        to_request(Intent::Trade(args.read_actor_id()?, Trade::Equip(args.read_id()?)))
    }),
    ("ask WHO ITEM", "take an item from a companion", |args| {
        to_request(Intent::Trade(args.read_actor_id()?, Trade::Take(args.read_id()?)))
    }),
    ("talk WHO|X Y", "walk up to someone or something, and talk", |args| args.read_talk_target()),
    ("reply N", "give that reply", |args| to_request(Intent::Reply(args.read_number::<usize>()?.wrapping_sub(1)))),
    ("bye", "end the conversation", |_| to_request(Intent::EndDialogue)),
    ("buy ITEM", "from the shop that is open", |args| to_request(Intent::Transact(Transaction::Buy(args.read_id()?)))),
    ("sell ITEM", "to the shop that is open", |args| to_request(Intent::Transact(Transaction::Sell(args.read_id()?)))),
    ("store ITEM", "put a stack in your open chest", |args| {
        to_request(Intent::Transact(Transaction::Deposit(args.read_id()?)))
    }),
    ("fetch ITEM", "take a stack from your open chest", |args| {
        to_request(Intent::Transact(Transaction::Withdraw(args.read_id()?)))
    }),
    ("pass n|ne|e|se|s|sw|w|nw", "step past someone without talking", |args| {
        to_request(Intent::MoveOrSwap(args.read_direction()?))
    }),
    ("jump n|ne|e|se|s|sw|w|nw", "into a chasm, and down a level", |args| {
        to_request(Intent::Jump(args.read_direction()?))
    }),
    ("home", "go home from the depths, or back there", |_| to_request(Intent::Recall)),
    ("explore", "walk to new ground until something turns up", |_| Ok(ConsoleRequest::Travel(TravelGoal::Explore))),
    ("travel X Y|down|up", "walk to a known tile or stairs", |args| {
        args.read_destination().map(ConsoleRequest::Travel)
    }),
    ("give ITEM", "put an item in the pack", |args| to_request(DebugCommand::GiveItem(args.read_id()?))),
    ("learn ABILITY", "know an ability", |args| to_request(DebugCommand::LearnAbility(args.read_id()?))),
    ("buff EFFECT [WHO]", "start an effect", |args| {
        to_request(DebugCommand::ApplyStatusEffect(args.read_id()?, args.read_optional_actor_id()?))
    }),
    ("heal [WHO]", "fill health and mana", |args| to_request(DebugCommand::Heal(args.read_optional_actor_id()?))),
    ("hurt N [WHO]", "take health away", |args| {
        to_request(DebugCommand::Damage(args.read_amount()?, args.read_optional_actor_id()?))
    }),
    ("spawn KIND X Y", "place an enemy or a companion, awake and aware", |args| {
        to_request(DebugCommand::Spawn(args.read_id()?, args.read_position()?))
    }),
    ("goto DEPTH|LEVEL", "jump to a level", |args| to_request(DebugCommand::GoToLevel(args.read_level()?))),
    ("reveal", "make the level known", |_| to_request(DebugCommand::RevealLevel)),
    ("rebuild", "make the level anew from its rows", |_| to_request(DebugCommand::RebuildLevel)),
    ("rewind [N]", "go back to the start of the last fight, or N commands", |args| {
        Ok(ConsoleRequest::Rewind((!args.remaining.is_empty()).then(|| args.read_number()).transpose()?))
    }),
    ("inspect X Y", "the rows of all that is there, and its state", |args| {
        args.read_position().map(ConsoleRequest::Inspect)
    }),
    ("flags", "the story's flags that are set", |_| Ok(ConsoleRequest::Query(QueryCommand::Flags))),
    ("reload", "read the packs again", |_| Ok(ConsoleRequest::Reload)),
    ("save FILE", "write a save", |args| args.read_path().map(ConsoleRequest::Save)),
    ("sheet [WHO]", "each stat with its sources", |args| {
        Ok(ConsoleRequest::Query(QueryCommand::Sheet(args.read_optional_actor_id()?)))
    }),
    ("odds WHO", "the next blow both ways, and the whole fight", |args| {
        Ok(ConsoleRequest::Query(QueryCommand::Odds(args.read_actor_id()?)))
    }),
    ("judge WHO", "how it weighs the fight", |args| {
        Ok(ConsoleRequest::Query(QueryCommand::Morale(args.read_actor_id()?)))
    }),
    ("party", "each companion's answer to each order", |_| Ok(ConsoleRequest::Query(QueryCommand::Party))),
    ("abilities", "each one, and why it cannot be used", |_| Ok(ConsoleRequest::Query(QueryCommand::Abilities))),
    ("aim ABILITY|ITEM X Y", "whom it would touch, and the odds", |args| {
        Ok(ConsoleRequest::Query(QueryCommand::Preview(args.read_activation()?, args.read_position()?)))
    }),
    ("tile X Y", "the ground there", |args| Ok(ConsoleRequest::Query(QueryCommand::Tile(args.read_position()?)))),
    ("journal", "the quests, and what to do next", |_| Ok(ConsoleRequest::Query(QueryCommand::Journal))),
    ("bestiary [KIND]", "the kinds that you have beaten, or one of them in full", |args| {
        Ok(ConsoleRequest::Query(QueryCommand::Bestiary(
            (!args.remaining.is_empty()).then(|| args.read_id()).transpose()?,
        )))
    }),
    ("replies", "the open conversation again", |_| Ok(ConsoleRequest::Query(QueryCommand::Replies))),
    ("inventory", "what is worn and carried", |_| Ok(ConsoleRequest::Query(QueryCommand::Inventory))),
    ("look", "who and what is in view", |_| Ok(ConsoleRequest::Query(QueryCommand::Surroundings))),
    ("places", "the people, loot, stairs and locks known on this level", |_| {
        Ok(ConsoleRequest::Query(QueryCommand::Landmarks))
    }),
    ("map", "the level as the hero knows it", |_| Ok(ConsoleRequest::Query(QueryCommand::Map))),
    ("help", "this list", |_| Ok(ConsoleRequest::Query(QueryCommand::Help))),
];

fn to_request(command: impl Into<GameCommand>) -> Result<ConsoleRequest, String> {
    Ok(ConsoleRequest::Command(command.into()))
}

pub(super) fn get_command_name(usage: &str) -> &str {
    usage.split_once(' ').map_or(usage, |(name, _)| name)
}

pub fn parse_request(content: &Content, line: &str) -> Result<ConsoleRequest, String> {
    let mut args = Arguments { content, remaining: line.trim(), usage: "COMMAND" };
    let name = args.read_token()?;
    let entry = COMMANDS.iter().find(|(usage, ..)| get_command_name(usage).eq_ignore_ascii_case(name));
    let &(usage, _, parser) = entry.ok_or_else(|| {
        format_unknown_name("command", name, COMMANDS.iter().map(|(usage, ..)| get_command_name(usage)))
    })?;
    args.usage = usage;
    let request = parser(&mut args)?;
    if args.remaining.is_empty() { Ok(request) } else { Err(format!("too many words; write `{usage}`")) }
}

pub struct Arguments<'a> {
    content: &'a Content,
    remaining: &'a str,
    usage: &'static str,
}

impl<'a> Arguments<'a> {
    fn read_token(&mut self) -> Result<&'a str, String> {
        let (token, remaining) = self.remaining.split_once(char::is_whitespace).unwrap_or((self.remaining, ""));
        self.remaining = remaining.trim_start();
        if token.is_empty() { Err(format!("too few words; write `{}`", self.usage)) } else { Ok(token) }
    }

    fn read_id<T: Row>(&mut self) -> Result<Id<T>, String> {
        T::get_table(self.content).find(self.read_token()?)
    }

    fn read_number<T: FromStr>(&mut self) -> Result<T, String> {
        let token = self.read_token()?;
        token.parse().map_err(|_| format!("`{token}` is not a number that fits here; write `{}`", self.usage))
    }

    fn read_level(&mut self) -> Result<Id<LevelDefinition>, String> {
        let token = self.read_token()?;
        token.parse().map_or_else(|_| self.content.levels.find(token), |depth| self.content.find_level_at_depth(depth))
    }

    fn read_amount(&mut self) -> Result<i32, String> {
        Ok(self.read_number::<u64>()?.try_into().unwrap_or(i32::MAX))
    }

    fn read_position(&mut self) -> Result<GridPosition, String> {
        Ok(GridPosition::new(self.read_number::<i16>()?.into(), self.read_number::<i16>()?.into()))
    }

    fn read_optional_position(&mut self) -> Result<Option<GridPosition>, String> {
        if self.remaining.is_empty() { Ok(None) } else { self.read_position().map(Some) }
    }

    fn read_activation(&mut self) -> Result<Activation, String> {
        let (content, name) = (self.content, self.read_token()?);
        let find_item_activation = || content.items.get(name).map(|item| Activation::from_item(content, item, true));
        let activation = content.abilities.get(name).map(Activation::Ability).or_else(find_item_activation);
        activation.ok_or_else(|| {
            format_unknown_name("ability or item", name, content.abilities.keys().chain(content.items.keys()))
        })
    }

    fn read_item_use(&mut self) -> Result<ConsoleRequest, String> {
        let (item, target) = (self.read_id()?, self.read_optional_position()?);
        let activation = Activation::from_item(self.content, item, target.is_some());
        Ok(match target {
            Some(position) => ConsoleRequest::UseOn(item, position, activation),
            None => ConsoleRequest::Command(Intent::Activate(activation, None).into()),
        })
    }

    fn read_talk_target(&mut self) -> Result<ConsoleRequest, String> {
        if self.remaining.contains(char::is_whitespace) {
            self.read_position().map(ConsoleRequest::TalkAt)
        } else {
            self.read_actor_id().map(|id| ConsoleRequest::Travel(TravelGoal::Talk(id)))
        }
    }

    fn read_actor_id(&mut self) -> Result<ActorId, String> {
        self.read_number().map(ActorId)
    }

    fn read_order(&mut self) -> Result<Order, String> {
        match self.read_token()?.to_lowercase().as_str() {
            "follow" => Ok(Order::Follow),
            "hold" => Ok(Order::Hold),
            "retreat" => Ok(Order::Retreat),
            "attack" => self.read_actor_id().map(Order::Attack),
            "fetch" => self.read_position().map(Order::Fetch),
            other => Err(format_unknown_name("order", other, ["follow", "hold", "retreat", "attack", "fetch"])),
        }
    }

    fn read_optional_actor_id(&mut self) -> Result<Option<ActorId>, String> {
        if self.remaining.is_empty() { Ok(None) } else { self.read_actor_id().map(Some) }
    }

    fn read_direction(&mut self) -> Result<Direction, String> {
        const ABBREVIATIONS: [&str; 8] = ["n", "e", "s", "w", "ne", "se", "sw", "nw"];
        let token = self.read_token()?;
        let matches_token = |direction: &Direction| {
            [ABBREVIATIONS[*direction as usize], &format!("{direction:?}")]
                .iter()
                .any(|name| name.eq_ignore_ascii_case(token))
        };
        Direction::ALL
            .into_iter()
            .find(matches_token)
            .ok_or_else(|| format_unknown_name("direction", token, ABBREVIATIONS))
    }

    fn read_destination(&mut self) -> Result<TravelGoal, String> {
        let directions = [("down", StairDirection::Down), ("up", StairDirection::Up)];
        match directions.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(self.remaining)) {
            Some((_, direction)) => self.read_token().map(|_| TravelGoal::Stairs(direction)),
            None => self.read_position().map(TravelGoal::Position),
        }
    }

    /// Consumes the rest of the line, so that the path may contain spaces.
    fn read_path(&mut self) -> Result<PathBuf, String> {
        let path = self.remaining.trim_matches('"');
        self.read_token()?;
        self.remaining = "";
        Ok(path.into())
    }
}
