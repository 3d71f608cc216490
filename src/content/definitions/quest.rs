//! Quests and endings.

use serde::Serialize;

use super::*;

/// A text variant with its conditions. In a list, the last variant whose conditions hold is used.
#[derive(Debug, Default, Serialize)]
pub struct ConditionalText {
    #[serde(rename = "when")]
    pub conditions: Vec<Condition>,
    pub text: String,
    /// Used only in endings.
    pub title: Option<String>,
    pub picture: Option<PictureId>,
    /// The level that a quest stage directs the hero to. Like `status`, it is used only in quests.
    #[serde(rename = "at")]
    pub target_level: Option<Id<LevelDefinition>>,
    #[serde(rename = "state")]
    pub status: QuestStatus,
}

impl ConditionalText {
    /// Reads the field `name` as one string or a list of variants. `read_extra_fields` reads all but `when` and `text`.
    pub(super) fn read_all(
        fields: &mut FieldReader,
        name: &'static str,
        read_extra_fields: fn(&mut FieldReader) -> ConditionalText,
    ) -> Vec<ConditionalText> {
        fields.require_field(name);
        let entries = fields.get_entries(name);
        let read = |fields: &mut FieldReader| ConditionalText {
            conditions: Condition::read_untargeted(fields, "when"),
            text: fields.read_required("text"),
            ..read_extra_fields(fields)
        };
        let variants = fields.read_with(name, |node, reader| match entries {
            [] => Some(vec![ConditionalText { text: String::read(node, reader)?, ..ConditionalText::default() }]),
            _ => Some(
                entries
                    .iter()
                    .filter_map(|entry| reader.read_element(entry, |entry, reader| reader.read_fields(entry, read)))
                    .collect(),
            ),
        });
        variants.unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum QuestStatus {
    #[default]
    Open,
    Done,
    Failed,
}

impl FromNode for QuestStatus {
    fn read(node: &SyntaxNode, reader: &mut RowReader) -> Option<Self> {
        node.read_enum("state", &[("Open", Self::Open), ("Done", Self::Done), ("Failed", Self::Failed)], reader)
    }
}

#[derive(Debug, Serialize)]
pub struct Quest {
    pub name: DisplayName,
    pub order: i32,
    pub stages: Vec<ConditionalText>,
}

impl Row for Quest {
    const TYPE_NAME: &str = "quest";
    const DIRECTORIES: &[&str] = &["quests"];

    fn get_table(tables: &Tables) -> &Table<Self> {
        &tables.quests
    }

    fn read(fields: &mut FieldReader) -> Self {
        let read_stage = |fields: &mut FieldReader| ConditionalText {
            target_level: fields.read_optional("at"),
            status: fields.read_or_default("state"),
            ..ConditionalText::default()
        };
        Self {
            name: fields.read_required("name"),
            order: fields.read_integer("order", 0..=10_000).unwrap_or(100),
            stages: ConditionalText::read_all(fields, "stages", read_stage),
        }
    }
}

/// One paragraph of the epilogue.
#[derive(Debug, Serialize)]
pub struct Ending {
    pub order: i32,
    #[serde(rename = "says")]
    pub text_variants: Vec<ConditionalText>,
}

impl Row for Ending {
    const TYPE_NAME: &str = "ending";
    const DIRECTORIES: &[&str] = &["endings"];

    fn get_table(tables: &Tables) -> &Table<Self> {
        &tables.endings
    }

    fn read(fields: &mut FieldReader) -> Self {
        Self {
            order: fields.read_integer("order", 0..=10_000).unwrap_or(100),
            text_variants: ConditionalText::read_all(fields, "says", |fields| ConditionalText {
                title: fields.read_optional("title"),
                picture: fields.read_optional("picture"),
                ..ConditionalText::default()
            }),
        }
    }
}
