//! The tunable parameters of the game rules. `assets/rules.ron` documents each one.

use serde::Serialize;

use super::*;

#[derive(Debug, Default, Serialize)]
pub struct Rules {
    pub default_class: Id<CreatureDefinition>,
    pub first_level: Id<LevelDefinition>,
    pub duel_level: Id<LevelDefinition>,
    pub home: Option<Id<LevelDefinition>>,
    #[serde(rename = "going_home")]
    pub return_home_conditions: Vec<Condition>,
    pub time: TimeRules,
    pub title_picture: Option<PictureId>,
    pub tagline: String,
    pub unarmed: Id<Item>,
    #[serde(rename = "plain_blow")]
    pub default_attack: Weapon,
    pub corpse: Appearance,
    pub gold: Appearance,
    pub sprung_trap: Appearance,
    pub skills: SkillRules,
    pub tactics: TacticsRules,
    pub morale: MoraleRules,
    pub party: PartyRules,
    /// The abilities that every hero has.
    pub hero_abilities: Vec<Id<Ability>>,
    pub stats: StatRules,
    #[serde(rename = "blows")]
    pub attacks: AttackRules,
    pub costs: ActionCosts,
    #[serde(rename = "senses")]
    pub perception: PerceptionRules,
    pub recovery: RecoveryRules,
    pub experience: ExperienceRules,
    #[serde(rename = "carry")]
    pub inventory: InventoryRules,
}

/// Defines a rules section of required integers, each with its valid range. The field names are the RON keys.
macro_rules! section {
    ($name:ident { $($field:ident: $range:expr),* $(,)? }) => {
        #[derive(Debug, Default, Serialize)]
        pub struct $name {
            $(pub $field: i32,)*
        }

        impl $name {
            fn read(fields: &mut FieldReader) -> Self {
                Self { $($field: fields.read_required_integer(stringify!($field), $range),)* }
            }
        }
    };
}

section!(StatRules {
    base_accuracy: 0..=1000,
    accuracy_per_agility: 0..=100,
    evasion_per_agility: 0..=100,
    base_crit: 0..=100,
    agility_per_crit: 1..=1000,
    wounded_below: 0..=100,
    wounded_penalty: 0..=1000,
    attribute_limit: 1..=1000,
    base_trait: -100..=100,
});

section!(AttackRules {
    least_chance: 0..=100,
    most_chance: 0..=100,
    skill_per_point: 1..=100,
    agility_per_damage: 1..=100,
    resisted: 0..=1000,
    weakness: 0..=1000,
    least_absorbed: 0..=100,
    mercy_above: 0..=100,
});

section!(ActionCosts { step: 1..=10_000, wait: 1..=10_000, door: 1..=10_000, item: 1..=10_000, equip: 1..=10_000 });

section!(PerceptionRules {
    sight: 1..=40,
    wake_chance: 0..=100,
    notice_chance: 0..=100,
    alarm_radius: 1..=20,
    noise_radius: 0..=40,
    noise_chance: 0..=100,
    cover_bonus: 0..=100,
    search_radius: 1..=20,
    trail_turns: 0..=10_000,
    wander_rest_chance: 0..=100,
});

section!(RecoveryRules {
    ground_health: 0..=1000,
    ground_mana: 0..=1000,
    new_depth: 0..=100,
    level_up: 0..=100,
    rescue_gold: 0..=100
});

section!(ExperienceRules { first_level: 1..=1_000_000, each_next: 0..=1_000_000, top_level: 1..=100, choices: 1..=9 });

section!(TimeRules { turns_per_hour: 1..=100_000, start_hour: 0..=23 });
section!(InventoryRules { hero: 1..=100, enemy: 1..=100 });

section!(TacticsRules {
    throw_range: 1..=40,
    confusion_chance: 0..=100,
    summons_each: 0..=20,
    crowd_limit: 0..=1000,
    conduct_steps: 0..=30,
    collision_damage: 0..=10_000,
    fall_damage: 0..=100,
});

section!(MoraleRules {
    nerve: -1000..=1000,
    per_head: 0..=100,
    heads: 0..=100,
    vigour: 0..=100,
    weapons: 0..=100,
    wounds: 0..=100,
    leader_near: 0..=100,
    leader_dead: 0..=100,
    courage: 0..=1000,
    anger: 0..=1000,
    strength: 0..=1000,
    resolve: 0..=1000,
    pride: 0..=1000,
    cowardice: 0..=1000,
    flees_below: -1000..=0,
    surrenders_below: -1000..=0,
    spent_below: -1000..=0,
    most_sway: 0..=100,
    speech_intellect: -100..=100,
    flight_turns: 0..=1000,
    calm_turns: 0..=1000,
    heavy_blow: 0..=100,
    exchange_cap: 0..=100,
    grief_anger: -100..=100,
    grief_pride: -100..=100,
    grief_courage: -100..=100,
    finisher_courage: -100..=100,
    finisher_strength: -100..=100,
});

section!(PartyRules {
    leash: 1..=250,
    trade_reach: 1..=20,
    helped_up_to: 0..=100,
    self_preservation: 0..=1000,
    spares_friends: -100..=100,
    spares_the_helpless: -100..=100,
    too_proud_to_fetch: -100..=100,
    too_cowardly_to_hold: -100..=100,
    too_angry_to_retreat: -100..=100,
});

#[derive(Debug, Default, Serialize)]
pub struct SkillRules {
    pub stealth: Id<Skill>,
    pub trap_search: Id<Skill>,
    pub lockpicking: Id<Skill>,
    #[serde(rename = "most_known")]
    pub max_known: i32,
    #[serde(rename = "lessons_per_enemy")]
    pub max_gains_per_enemy: i32,
}

impl SkillRules {
    fn read(fields: &mut FieldReader) -> Self {
        Self {
            stealth: fields.read_required("stealth"),
            trap_search: fields.read_required("trap_search"),
            lockpicking: fields.read_required("lockpicking"),
            max_known: fields.read_required_integer("most_known", 0..=100),
            max_gains_per_enemy: fields.read_required_integer("lessons_per_enemy", 0..=1000),
        }
    }
}

impl Rules {
    pub(in crate::content) fn read(fields: &mut FieldReader) -> Self {
        // `Content::load` has already applied this field; reading it validates it and marks it as known.
        fields.read_optional::<bool>("new_campaign");
        let rules = Self {
            default_class: fields.read_required("default_class"),
            first_level: fields.read_required("first_level"),
            duel_level: fields.read_required("duel_level"),
            home: fields.read_optional("home"),
            return_home_conditions: Condition::read_untargeted(fields, "going_home"),
            time: fields.read_required_nested("time", TimeRules::read),
            title_picture: fields.read_optional("title_picture"),
            tagline: fields.read_or_default("tagline"),
            unarmed: fields.read_required("unarmed"),
            default_attack: fields.read_required_nested("plain_blow", |attack_fields| {
                for field in Weapon::REQUIRED_FIELDS {
                    attack_fields.require_field(field);
                }
                Weapon::read(attack_fields)
            }),
            corpse: fields.read_required_nested("corpse", |appearance_fields| Appearance::read(appearance_fields, '%')),
            gold: fields.read_required_nested("gold", |appearance_fields| Appearance::read(appearance_fields, '$')),
            sprung_trap: fields
                .read_required_nested("sprung_trap", |appearance_fields| Appearance::read(appearance_fields, '^')),
            skills: fields.read_required_nested("skills", SkillRules::read),
            tactics: fields.read_required_nested("tactics", TacticsRules::read),
            morale: fields.read_required_nested("morale", MoraleRules::read),
            party: fields.read_required_nested("party", PartyRules::read),
            hero_abilities: fields.read_or_default("hero_abilities"),
            stats: fields.read_required_nested("stats", StatRules::read),
            attacks: fields.read_required_nested("blows", AttackRules::read),
            costs: fields.read_required_nested("costs", ActionCosts::read),
            perception: fields.read_required_nested("senses", PerceptionRules::read),
            recovery: fields.read_required_nested("recovery", RecoveryRules::read),
            experience: fields.read_required_nested("experience", ExperienceRules::read),
            inventory: fields.read_required_nested("carry", InventoryRules::read),
        };
        fields
            .defer_check("default_class", |tables| tables.find_class(tables.get_key(tables.rules.default_class)).err());
        fields.defer_check("unarmed", |tables| {
            let is_usable = tables[tables.rules.unarmed].weapon.as_ref().is_some_and(|weapon| weapon.mana == 0);
            (!is_usable).then(|| "the `unarmed` item must have a `weapon` with `mana: 0`".into())
        });
        fields.defer_check("blows", |tables| {
            let (min, max) = (tables.rules.attacks.least_chance, tables.rules.attacks.most_chance);
            (min > max).then(|| format!("`least_chance` ({min}) must not exceed `most_chance` ({max})"))
        });
        rules
    }
}
