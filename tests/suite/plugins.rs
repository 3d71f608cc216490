//! The simulation as an ECS: single plugins, messages, change detection and the order of systems.

use std::assert_matches;

use bevy::{ecs::system::SystemState, prelude::*};
use deepwarden::{
    content::{Content, Stat},
    game::{DebugCommand, Game},
    grid::{Direction::East, GridPosition},
    simulation::{self, *},
};

use crate::support::TestGame;

/// An app with only the shared core, `plugins` and one creature of the row `r`, which has 20 health.
fn build_app<M>(plugins: impl bevy::app::Plugins<M>) -> (App, Entity) {
    let (mut app, content) = (App::empty(), TestGame::load_content());
    app.insert_resource(content.clone()).init_resource::<GameState>().add_plugins(core_plugin).add_plugins(plugins);
    despawn_all_creatures(app.world_mut(), (3, 1));
    let creature = CreatureBundle::from_definition(&content, content.creatures.find("r").unwrap(), Faction::Enemy);
    let entity = spawn_creature(app.world_mut(), creature);
    (app, entity)
}

fn resolve(app: &mut App, message: impl Message) {
    app.world_mut().write_message(message);
    resolve_messages(app.world_mut());
}

fn drain_messages<M: Message>(app: &mut App) -> Vec<M> {
    app.world_mut().resource_mut::<Messages<M>>().drain().collect()
}

fn request_damage(target: Entity, amount: i32) -> DamageRequested {
    DamageRequested { target, amount, source: DamageCause::Collision.into(), is_attack: false }
}

#[test]
fn bumping_an_enemy_attacks_it() {
    let mut game = TestGame::new("#@r.#");
    let (hero, rodent) = (game.find_entity('@'), game.find_entity('r'));

    game.run_intent(Intent::Move(East));

    let attack = game.read_messages::<AttackResolved>()[0];
    assert_eq!((attack.attacker, attack.target), (hero, rodent));
    assert_eq!(game.world.get::<Position>(hero), Some(&Position(GridPosition::new(1, 0))));
}

#[test]
fn changed_health_matches_only_the_creature_that_was_hit() {
    let mut game = TestGame::new("w.#@r#s");
    game.run_commands("buff stun 3");
    let mut changes = SystemState::<Query<Entity, Changed<Health>>>::new(&mut game.world);
    assert_eq!(changes.get(&game.world).unwrap().iter().count(), 4);

    game.run_intent(Intent::Move(East));

    assert_eq!(changes.get(&game.world).unwrap().iter().collect::<Vec<_>>(), [game.find_entity('r')]);
}

#[test]
fn damage_plugin_alone_subtracts_health_and_requests_a_death() {
    let (mut app, entity) = build_app(combat::damage::plugin);
    resolve(&mut app, request_damage(entity, 5));
    assert_eq!(app.world().get::<Health>(entity), Some(&Health(15)));
    assert!(drain_messages::<DeathRequested>(&mut app).is_empty());

    resolve(&mut app, request_damage(entity, 15));
    assert_eq!(drain_messages::<Damaged>(&mut app).iter().map(|hit| hit.is_lethal).collect::<Vec<_>>(), [false, true]);
    assert_eq!(drain_messages::<DeathRequested>(&mut app)[0].entity, entity);
}

#[test]
fn death_plugin_alone_removes_a_creature_once() {
    let (mut app, entity) = build_app(combat::death::plugin);
    let request = DeathRequested { entity, cause: DamageCause::Fall };
    app.world_mut().write_message(request);
    resolve(&mut app, request);
    assert_eq!(drain_messages::<Died>(&mut app).len(), 1);
    assert!(app.world().get_entity(entity).is_err());
    assert_eq!(app.world().resource::<FactionIndex>().count_creatures(), 0);
    assert_eq!(app.world().resource::<SpatialIndex>().get_occupant(GridPosition::default()), None);
    assert_eq!(app.world().resource::<TurnQueue>().peek(), None);
}

#[test]
fn status_effect_plugin_alone_starts_ticks_and_ends_an_effect() {
    let (mut app, entity) = build_app(status_effects::plugin);
    let content = app.world().resource::<Content>().clone();
    let effect = content.status_effects.find("poison").unwrap();
    resolve(&mut app, StatusEffectRequested { entity, effect, potency: 100 });
    for turns_left in (1..=content[effect].duration).rev() {
        assert_eq!(app.world().get::<ActiveEffects>(entity).unwrap().0, [ActiveEffect { effect, turns_left }]);
        resolve(&mut app, CreatureTurnEnded { entity, may_wake: false });
    }
    assert_eq!(app.world().get::<ActiveEffects>(entity).unwrap().0, []);
}

#[test]
fn vitals_plugin_alone_keeps_health_within_a_modified_maximum() {
    let (mut app, entity) = build_app(vitals::plugin);
    app.world_mut().get_mut::<StatModifiers>(entity).unwrap().set("curse", Stat::MaxHp, -8);
    resolve(&mut app, StatsChanged { entity });
    assert_eq!(app.world().get::<Health>(entity), Some(&Health(12)));

    app.world_mut().get_mut::<StatModifiers>(entity).unwrap().set("curse", Stat::MaxHp, -3);
    resolve(&mut app, HealRequested { entity, hp: 100, mana: 0, is_silent: false });
    assert_eq!(app.world().get::<Health>(entity), Some(&Health(17)));
    let max_hp = app
        .world_mut()
        .run_system_cached_with(|In(entity), stats: DerivedStats| stats.get(entity, Stat::MaxHp), entity);
    assert_eq!(max_hp.unwrap(), 17);
}

#[test]
fn a_mutator_in_the_mitigation_set_changes_damage() {
    fn halve_damage(_: WokenBy<DamageRequested>, mut requests: MessageMutator<DamageRequested>) {
        for request in requests.read() {
            request.amount /= 2;
        }
    }
    let (mut app, entity) = build_app(combat::damage::plugin);
    app.add_systems(Simulate, halve_damage.in_set(SimulationSystems::DamageMitigation));
    resolve(&mut app, request_damage(entity, 8));
    assert_eq!(app.world().get::<Health>(entity), Some(&Health(16)));
}

#[test]
fn a_message_for_an_earlier_system_is_resolved_before_a_later_system_runs() {
    #[derive(Message)]
    struct Start;
    #[derive(Resource, Default)]
    struct ObservedHealth(Vec<i32>);

    let (mut app, entity) = build_app(combat::damage::plugin);
    let deal_three_hits = move |mut starts: MessageReader<Start>,
                                mut requests: MessageWriter<DamageRequested>,
                                health: Single<&Health>,
                                mut observed: ResMut<ObservedHealth>,
                                mut rerun: ResMut<Rerun>| {
        starts.clear();
        observed.0.push(health.0);
        requests.write(request_damage(entity, 2));
        if observed.0.len() < 3 {
            rerun.request();
        }
    };
    let observe_last =
        |mut starts: MessageReader<Start>, health: Single<&Health>, mut observed: ResMut<ObservedHealth>| {
            starts.clear();
            observed.0.push(health.0);
        };
    app.add_simulation_message::<Start>().init_resource::<ObservedHealth>();
    app.add_systems(Simulate, (deal_three_hits, observe_last).chain().in_set(SimulationSystems::Reactions));

    resolve(&mut app, Start);
    resolve_messages(app.world_mut());

    assert_eq!(app.world().resource::<ObservedHealth>().0, [20, 18, 16, 14]);
}

#[test]
fn ambiguous_system_order_fails_the_build_of_the_schedule() {
    fn regenerate(_: MessageReader<TurnEnded>, _: Query<&mut Health>) {}
    let builds = |configure: fn(&mut App)| {
        let mut app = App::empty();
        app.add_plugins(simulation::plugin);
        configure(&mut app);
        app.world_mut().schedule_scope(Simulate, |world, schedule| schedule.initialize(world).is_ok())
    };
    assert!(builds(|app| {
        app.add_systems(Simulate, regenerate.in_set(SimulationSystems::EndOfTurn));
    }));
    assert!(!builds(|app| {
        app.add_systems(Simulate, regenerate);
    }));
}

#[test]
#[should_panic(expected = "does not support run conditions")]
fn a_run_condition_is_rejected_and_not_ignored() {
    let (mut app, _) = build_app(vitals::plugin);
    app.add_systems(Simulate, (|_: MessageReader<TurnEnded>| {}).run_if(|| false));
    resolve_messages(app.world_mut());
}

#[test]
#[should_panic(expected = "reads no simulation message")]
fn a_system_that_no_message_would_wake_is_rejected() {
    let (mut app, _) = build_app(vitals::plugin);
    app.add_systems(Simulate, |_: MessageWriter<DamageRequested>| {});
    resolve_messages(app.world_mut());
}

#[test]
fn a_weapon_triggers_on_the_hit_that_spends_the_last_mana() {
    let staff = r#"[(id: "t_staff", name: "staff", slot: "weapon", weapon: (damage: 1, mana: 10), on_hit: [Effect("poison")])]"#;
    let mut game = TestGame::with_pack(&[("items/staff.ron", staff)], "@r");
    game.run_commands("give t_staff; equip t_staff");

    game.run_intent(Intent::Move(East));

    assert_eq!(game.world.get::<Mana>(game.find_entity('@')), Some(&Mana(0)));
    assert_eq!(game.read_messages::<StatusEffectRequested>()[0].entity, game.find_entity('r'));
}

#[test]
fn requests_for_a_creature_that_has_just_died_are_ignored() {
    fn affect_the_dead(mut deaths: MessageReader<Died>, content: Res<Content>, mut commands: Commands) {
        for &Died { entity, .. } in deaths.read() {
            commands.write_message(HealRequested { entity, hp: 5, mana: 0, is_silent: false });
            commands.write_message(KnockbackRequested { entity, origin: default(), distance: 2, attacker: None });
            commands.write_message(MoveRequested {
                entity,
                destination: GridPosition::new(4, 0),
                is_approximate: false,
            });
            commands.write_message(TeleportRequested { entity });
            for (effect, _) in content.status_effects.iter() {
                commands.write_message(StatusEffectRequested { entity, effect, potency: 100 });
            }
        }
    }
    let mut game = TestGame::new("@s....");
    game.world.resource_mut::<Schedules>().add_systems(Simulate, affect_the_dead.in_set(SimulationSystems::Reactions));

    game.world.execute_command(DebugCommand::Damage(100, Some(game.get_id('s')))).unwrap();

    assert_matches!(game.world.take_events()[..], [GameEvent::Damaged { .. }, GameEvent::Died { .. }]);
    assert_eq!(game.world.resource::<FactionIndex>().count_creatures(), 1);
    game.wait_turns(2);
}

#[test]
fn teleports_outside_scripts_do_not_exhaust_the_script_budget() {
    let mut game = TestGame::new(&format!("@{}", ".".repeat(199)));
    let hero = game.find_entity('@');
    for _ in 0..300 {
        game.world.write_message(TeleportRequested { entity: hero });
        resolve_messages(&mut game.world);
    }
    let script = game.world.resource::<Content>().abilities.iter().next().unwrap().1.script.clone();
    game.world.write_message(ScriptInvocation::new(script, DamageCause::StoryEvent, default()).into_prepaid());
    resolve_messages(&mut game.world);
    assert_eq!(game.read_messages::<ScriptFinished>().len(), 1);
}

#[test]
fn the_conditions_of_on_death_count_that_death() {
    let boss = r#"[(id: "b", like: "s", on_death: (checks: [Dead("b")], results: [SetFlag("avenged")]))]"#;
    let mut game = TestGame::with_pack(&[("enemies/boss.ron", boss)], "@b");
    game.world.execute_command(DebugCommand::Damage(100, Some(game.get_id('b')))).unwrap();
    assert!(game.world.resource::<GameState>().flags.contains("avenged"));
}
