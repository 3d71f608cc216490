//! A `ParamSet` that fetches a parameter only when it is used.

use bevy::ecs::{
    change_detection::Tick,
    system::{ParamSet, SystemAccess, SystemMeta, SystemParam, SystemParamItem, SystemParamValidationError},
    world::{DeferredWorld, World, unsafe_world_cell::UnsafeWorldCell},
};

/// Like [`ParamSet`], it gives access to one of its possibly conflicting parameters at a time. `ParamSet` also fetches
/// them all on every run to validate them, which costs more than most rules do; this panics on use instead.
pub struct LazyParams<'w, 's, T: SystemParam> {
    states: &'s mut T::State,
    world: UnsafeWorldCell<'w>,
    system_meta: SystemMeta,
    change_tick: Tick,
}

macro_rules! impl_lazy_params {
    ($(($index:tt, $param:ident, $accessor:ident)),*) => {
        // SAFETY: it registers the access that `ParamSet` does, and likewise lends one parameter at a time.
        unsafe impl<$($param: SystemParam,)*> SystemParam for LazyParams<'_, '_, ($($param,)*)> {
            type State = ($($param::State,)*);
            type Item<'w, 's> = LazyParams<'w, 's, ($($param,)*)>;

            fn init_state(world: &mut World) -> Self::State {
                ParamSet::<($($param,)*)>::init_state(world)
            }

            fn init_access(state: &Self::State, meta: &mut SystemMeta, access: &mut SystemAccess, world: &mut World) {
                ParamSet::<($($param,)*)>::init_access(state, meta, access, world);
            }

            fn apply(state: &mut Self::State, meta: &SystemMeta, world: &mut World) {
                ParamSet::<($($param,)*)>::apply(state, meta, world);
            }

            fn queue(state: &mut Self::State, meta: &SystemMeta, world: DeferredWorld) {
                ParamSet::<($($param,)*)>::queue(state, meta, world);
            }

            #[inline]
            unsafe fn get_param<'w, 's>(
                states: &'s mut Self::State,
                meta: &SystemMeta,
                world: UnsafeWorldCell<'w>,
                change_tick: Tick,
            ) -> Result<Self::Item<'w, 's>, SystemParamValidationError> {
                Ok(LazyParams { states, world, system_meta: meta.clone(), change_tick })
            }
        }

        impl<$($param: SystemParam,)*> LazyParams<'_, '_, ($($param,)*)> {
            $(
                #[inline]
                pub fn $accessor(&mut self) -> SystemParamItem<'_, '_, $param> {
                    let state = &mut self.states.$index;
                    // SAFETY: `init_access` registered this access, and `&mut self` excludes the other parameters.
                    unsafe { $param::get_param(state, &self.system_meta, self.world, self.change_tick) }
                        .unwrap_or_else(|error| panic!("a parameter of `LazyParams` is invalid: {error}"))
                }
            )*
        }
    };
}

impl_lazy_params!((0, P0, p0));
impl_lazy_params!((0, P0, p0), (1, P1, p1));
impl_lazy_params!((0, P0, p0), (1, P1, p1), (2, P2, p2));
impl_lazy_params!((0, P0, p0), (1, P1, p1), (2, P2, p2), (3, P3, p3));
impl_lazy_params!((0, P0, p0), (1, P1, p1), (2, P2, p2), (3, P3, p3), (4, P4, p4));
