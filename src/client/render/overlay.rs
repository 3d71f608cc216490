//! A textured quad that covers part of the map, drawn with a minimal shader.

use bevy::{
    asset::uuid_handle,
    mesh::MeshVertexBufferLayoutRef,
    prelude::*,
    render::render_resource::*,
    shader::ShaderRef,
    sprite_render::{AlphaMode2d, Material2d, Material2dKey, Material2dPipeline, Material2dPlugin},
};

const SHADER: Handle<Shader> = uuid_handle!("6d1c6a0e-5a57-4a0b-9f0e-3f3d1b7c2e41");

/// How an overlay blends with the pixels behind it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum OverlayParameters {
    Opaque,
    /// Multiplies the destination by twice the overlay's colour, so that light can also brighten.
    Multiply,
}

#[derive(Asset, TypePath, AsBindGroup, Clone)]
#[bind_group_data(OverlayParameters)]
pub struct OverlayMaterial {
    #[texture(0)]
    #[sampler(1)]
    pub texture: Handle<Image>,
    pub parameters: OverlayParameters,
}

impl From<&OverlayMaterial> for OverlayParameters {
    fn from(material: &OverlayMaterial) -> Self {
        material.parameters
    }
}

impl Material2d for OverlayMaterial {
    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode2d {
        AlphaMode2d::Blend
    }

    fn specialize(
        _: &Material2dPipeline,
        pipeline: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: Material2dKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let color = BlendComponent {
            src_factor: BlendFactor::Dst,
            dst_factor: BlendFactor::Src,
            operation: BlendOperation::Add,
        };
        let blend = (key.bind_group_data == OverlayParameters::Multiply)
            .then_some(BlendState { color, alpha: BlendComponent::OVER });
        for target in pipeline.fragment.iter_mut().flat_map(|fragment| &mut fragment.targets).flatten() {
            target.blend = blend;
        }
        // The map is drawn back to front, so the depth test is unnecessary overhead.
        if let Some(depth_stencil) = &mut pipeline.depth_stencil {
            depth_stencil.depth_compare = Some(CompareFunction::Always);
        }
        Ok(())
    }
}

pub fn plugin(app: &mut App) {
    app.add_plugins(Material2dPlugin::<OverlayMaterial>::default());
    let shader = Shader::from_wesl(include_str!("sheet.wesl"), "sheet.wesl");
    app.world_mut()
        .resource_mut::<Assets<Shader>>()
        .insert(&SHADER, shader)
        .expect("`SHADER` is a UUID handle, which is always valid");
}

/// Creates a 1×1 overlay quad with the default texture.
pub fn create_blank_overlay(world: &mut World, parameters: OverlayParameters) -> impl Bundle + use<> {
    let material = world.add_asset(OverlayMaterial { texture: default(), parameters });
    (Mesh2d(world.add_asset(Rectangle::new(1.0, 1.0))), MeshMaterial2d::<OverlayMaterial>(material))
}
