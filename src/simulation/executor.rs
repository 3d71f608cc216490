//! A schedule executor that runs only the systems that have unread messages.
//!
//! The next system to run is always the first one in schedule order with an unread message. A message for an earlier
//! system is therefore resolved, with all that follows from it, before any later system runs.

use std::{marker::PhantomData, ptr::NonNull, sync::atomic::AtomicPtr};

use bevy::{
    ecs::{
        component::ComponentId,
        error::{ErrorContext, ErrorHandler},
        schedule::{FixedBitSet, SystemExecutor, SystemSchedule, SystemWithAccess},
        system::RunSystemError,
    },
    prelude::*,
    ptr::Ptr,
};

/// The most system runs between two runs of the last system. More means that systems wake each other forever.
const MAX_SYSTEM_RUNS: u32 = 20_000_000;

/// Lets a system with more work than one step run again, after earlier systems have resolved the messages of that step.
#[derive(Resource, Default)]
pub struct Rerun {
    request_count: usize,
}

impl Rerun {
    pub fn request(&mut self) {
        self.request_count += 1;
    }
}

/// Wakes a system for the message `M` without reading it, as a system with a `MessageMutator<M>` needs.
pub type WokenBy<'w, M> = Res<'w, WakeToken<M>>;

/// Read access to this resource subscribes a system to `M`.
#[derive(Resource)]
pub struct WakeToken<M: Message>(PhantomData<M>);

/// The type-erased operations on one `Messages<M>` resource.
#[derive(Clone, Copy)]
struct MessageChannel {
    counter: Counter,
    wake_token_id: ComponentId,
    update: fn(&mut World, ComponentId),
}

/// Reads a growing count from a resource: the number of messages written, or of reruns requested.
#[derive(Clone, Copy)]
struct Counter {
    component_id: ComponentId,
    read_count: unsafe fn(Ptr) -> usize,
}

#[derive(Resource, Default)]
struct MessageChannels(Vec<MessageChannel>);

pub(super) fn register_message<M: Message>(world: &mut World) {
    /// # Safety
    /// `messages` must point to a `Messages<M>`.
    unsafe fn count_messages<M: Message>(messages: Ptr) -> usize {
        // SAFETY: guaranteed by the caller.
        let messages = unsafe { messages.deref::<Messages<M>>() };
        messages.oldest_message_count() + messages.len()
    }

    let component_id = world.init_resource::<Messages<M>>();
    let wake_token_id = world.register_component::<WakeToken<M>>();
    world.insert_resource(WakeToken::<M>(PhantomData));
    let mut channels = world.get_resource_or_init::<MessageChannels>();
    if channels.0.iter().all(|channel| channel.counter.component_id != component_id) {
        let update = |world: &mut World, id| {
            let messages = world.get_resource_mut_by_id(id).expect("a `Messages` resource is never removed");
            // SAFETY: `id` is the `component_id` that is stored beside this function.
            unsafe { messages.with_type::<Messages<M>>() }.update();
        };
        channels.0.push(MessageChannel {
            counter: Counter { component_id, read_count: count_messages::<M> },
            wake_token_id,
            update,
        });
    }
}

/// Swaps the buffers of the simulation's messages, which drops those that are older than the previous call. It is
/// called for each command, since a headless world runs no `First` schedule.
pub fn update_messages(world: &mut World) {
    let channels = std::mem::take(&mut world.resource_mut::<MessageChannels>().0);
    for channel in &channels {
        (channel.update)(world, channel.counter.component_id);
    }
    world.resource_mut::<MessageChannels>().0 = channels;
}

/// A [`Counter`], with the systems that it wakes.
struct Subscription {
    counter: Counter,
    /// The address of the resource, which is looked up again after anything that could have moved it.
    address: AtomicPtr<u8>,
    seen_count: usize,
    readers: Vec<usize>,
}

impl Subscription {
    fn new(counter: Counter) -> Self {
        Self { counter, address: AtomicPtr::default(), seen_count: 0, readers: Vec::new() }
    }

    fn locate_resource(&mut self, world: &World) {
        let resource =
            world.get_resource_by_id(self.counter.component_id).expect("a counter's resource is never removed");
        *self.address.get_mut() = resource.as_ptr().cast_mut();
    }

    /// Returns whether the count has grown since the last call.
    ///
    /// # Safety
    /// No system is running, and nothing has had exclusive access to the world since [`Self::locate_resource`].
    #[inline]
    unsafe fn poll(&mut self) -> bool {
        // SAFETY: only exclusive access can move or remove a resource, and `read_count` was made for its type.
        let count = unsafe { (self.counter.read_count)(Ptr::new(NonNull::new_unchecked(*self.address.get_mut()))) };
        std::mem::replace(&mut self.seen_count, count) != count
    }
}

/// What to check after a system has run.
struct SystemOutputs {
    subscription_indices: Vec<usize>,
    can_rerun: bool,
    /// The system is exclusive or has commands, so it can write any message and move any resource.
    has_world_access: bool,
}

#[derive(Default)]
pub(super) struct MessageDrivenExecutor {
    /// The first is that of [`Rerun`], and the others are those of the [`MessageChannels`].
    subscriptions: Vec<Subscription>,
    /// By system index. Empty until the first run after the schedule was built.
    outputs: Vec<SystemOutputs>,
    pending_systems: FixedBitSet,
}

impl MessageDrivenExecutor {
    /// Derives from the access of each system which messages wake it, and which it may write.
    fn analyze_systems(&mut self, systems: &[SystemWithAccess], world: &mut World) {
        let rerun_id = world.init_resource::<Rerun>();
        // SAFETY: the pointer is to the resource `rerun_id`.
        let read_count = |rerun: Ptr| unsafe { rerun.deref::<Rerun>() }.request_count;
        let channels = world.get_resource_or_init::<MessageChannels>().into_inner();
        let counters: Vec<_> = [Counter { component_id: rerun_id, read_count }]
            .into_iter()
            .chain(channels.0.iter().map(|channel| channel.counter))
            .collect();
        self.subscriptions.extend(counters[self.subscriptions.len()..].iter().copied().map(Subscription::new));
        for subscription in &mut self.subscriptions {
            subscription.readers.clear();
        }
        self.pending_systems = FixedBitSet::with_capacity(systems.len());
        for (system_index, system) in systems.iter().enumerate() {
            let access_set = system.access().to_filtered_access_set();
            let access = access_set.combined_access();
            let (written, mut inputs): (Vec<usize>, Vec<usize>) = (1..counters.len())
                .filter(|&index| access.has_read(counters[index].component_id))
                .partition(|&index| access.has_write(counters[index].component_id));
            inputs.extend((1..counters.len()).filter(|&index| access.has_read(channels.0[index - 1].wake_token_id)));
            assert!(!inputs.is_empty(), "system {} of `Simulate` reads no simulation message", system.name());
            for index in inputs {
                self.subscriptions[index].readers.push(system_index);
            }
            self.outputs.push(SystemOutputs {
                subscription_indices: written,
                can_rerun: access.has_write(rerun_id),
                has_world_access: system.has_deferred() || system.access().is_exclusive(),
            });
        }
    }

    /// # Safety
    /// As for [`Subscription::poll`].
    #[inline]
    unsafe fn wake_readers(subscription: &mut Subscription, pending_systems: &mut FixedBitSet) {
        // SAFETY: guaranteed by the caller.
        if unsafe { subscription.poll() } {
            for &reader in &subscription.readers {
                pending_systems.insert(reader);
            }
        }
    }

    fn locate_resources(&mut self, world: &World) {
        for subscription in &mut self.subscriptions {
            subscription.locate_resource(world);
        }
    }

    /// # Safety
    /// As for [`Subscription::poll`].
    unsafe fn wake_all_readers(&mut self) {
        for subscription in &mut self.subscriptions[1..] {
            // SAFETY: guaranteed by the caller.
            unsafe { Self::wake_readers(subscription, &mut self.pending_systems) };
        }
    }
}

impl SystemExecutor for MessageDrivenExecutor {
    fn init(&mut self, _: &SystemSchedule) {
        self.outputs.clear();
    }

    fn run(
        &mut self,
        schedule: &mut SystemSchedule,
        world: &mut World,
        _: Option<&FixedBitSet>,
        handle_error: ErrorHandler,
    ) {
        // SAFETY: the systems are only run, never replaced.
        let systems = unsafe { schedule.systems_mut() };
        if self.outputs.is_empty() {
            self.analyze_systems(systems, world);
        }
        self.locate_resources(world);
        // SAFETY: the resources have just been located.
        unsafe { self.wake_all_readers() };
        let (last_index, mut run_count) = (systems.len().saturating_sub(1), 0);
        while let Some(index) = self.pending_systems.minimum() {
            self.pending_systems.remove(index);
            let (system, outputs) = (&mut systems[index], &self.outputs[index]);
            run_count = if index == last_index { 0 } else { run_count + 1 };
            assert!(
                run_count < MAX_SYSTEM_RUNS,
                "system {} of `Simulate` is in an endless message loop",
                system.name()
            );

            if let Err(RunSystemError::Failed(error)) = system.run_without_applying_deferred((), world) {
                handle_error(error, ErrorContext::System { name: system.name(), last_run: system.get_last_run() });
            }
            let can_rerun = outputs.can_rerun;
            // SAFETY: the system has returned, and the resources are located again if it could have moved them.
            unsafe {
                if outputs.has_world_access {
                    system.apply_deferred(world);
                    self.locate_resources(world);
                    self.wake_all_readers();
                } else {
                    for &subscription_index in &outputs.subscription_indices {
                        Self::wake_readers(&mut self.subscriptions[subscription_index], &mut self.pending_systems);
                    }
                }
                if can_rerun && self.subscriptions[0].poll() {
                    self.pending_systems.insert(index);
                }
            }
        }
    }

    /// Commands are always applied right after the system that queued them.
    fn set_apply_final_deferred(&mut self, _: bool) {}
}
