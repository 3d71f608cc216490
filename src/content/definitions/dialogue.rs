//! Dialogues, and the shops that they open.

use std::sync::Arc;

use serde::Serialize;

use super::{
    references::{ProvidedItem, WrittenFlag},
    *,
};

#[derive(Debug, Serialize)]
pub struct Dialogue {
    /// The first node is the entry point.
    pub nodes: Vec<DialogueNode>,
}

#[derive(Debug, Serialize)]
pub struct DialogueNode {
    pub id: Arc<str>,
    #[serde(rename = "says")]
    pub text_variants: Vec<ConditionalText>,
    pub speaker: Option<Id<CreatureDefinition>>,
    pub choices: Vec<DialogueChoice>,
    pub shop: Option<Id<Shop>>,
    #[serde(rename = "chest")]
    pub opens_chest: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct DialogueChoice {
    pub text: String,
    #[serde(rename = "when")]
    pub conditions: Vec<Condition>,
    /// A flag that is set when the choice is selected, and that hides the choice while set.
    #[serde(rename = "once")]
    pub once_flag: Option<Arc<str>>,
    /// The skill to test, and the bonus added to it.
    #[serde(rename = "test")]
    pub skill_test: Option<(Id<Skill>, i32)>,
    /// Its script holds the `checks`, whose costs are paid whether or not the skill test succeeds.
    #[serde(rename = "pass")]
    pub success: DialogueBranch,
    #[serde(rename = "fail")]
    pub failure: DialogueBranch,
}

/// The script that a choice runs, and the index of the next node.
#[derive(Debug, Default, Serialize)]
pub struct DialogueBranch {
    pub script: Arc<Script>,
    #[serde(rename = "goto")]
    pub next_node: Option<usize>,
}

impl DialogueBranch {
    fn read(fields: &mut FieldReader, conditions: Vec<Condition>) -> Self {
        Self {
            script: Script::new_story_script(conditions, fields.read_or_default("results")),
            next_node: fields.read_optional("goto").map(|SiblingIndex(node)| node),
        }
    }
}

impl Row for Dialogue {
    const TYPE_NAME: &str = "dialogue";
    const DIRECTORIES: &[&str] = &["dialogue"];

    fn get_table(tables: &Tables) -> &Table<Self> {
        &tables.dialogues
    }

    fn read(fields: &mut FieldReader) -> Self {
        let (entries, key) = (fields.get_entries("nodes"), fields.read_key());
        if entries.is_empty() {
            fields.report_error("nodes", "`nodes` must be a non-empty list");
        }
        fields.reader.defer_check_for_nodes(entries, move |tables| {
            tables.dialogues.get(&key).map_or_default(|id| tables[id].find_unreachable_nodes())
        });
        Self { nodes: fields.read_linked_list("nodes") }
    }
}

impl Dialogue {
    fn find_unreachable_nodes(&self) -> Vec<(usize, String)> {
        let (mut visited, mut stack) = (vec![false; self.nodes.len()], vec![0]);
        while let Some(node) = stack.pop() {
            if !std::mem::replace(&mut visited[node], true) {
                stack.extend(
                    self.nodes[node]
                        .choices
                        .iter()
                        .flat_map(|choice| [choice.success.next_node, choice.failure.next_node])
                        .flatten(),
                );
            }
        }
        let unreachable_nodes = self.nodes.iter().enumerate().filter(|&(index, _)| !visited[index]);
        unreachable_nodes
            .map(|(index, node)| (index, format!("no `goto` leads from the first node to `{}`", node.id)))
            .collect()
    }
}

impl FromNode for DialogueNode {
    fn read<'a>(node: &SyntaxNode<'a>, reader: &mut RowReader<'a>) -> Option<Self> {
        reader.read_fields(node, |fields| {
            let mut choices: Vec<DialogueChoice> = fields.read_or_default("choices");
            if let Some(SiblingIndex(next_node)) = fields.read_optional("goto") {
                choices.push(DialogueChoice {
                    text: "Go on".into(),
                    success: DialogueBranch { next_node: Some(next_node), ..DialogueBranch::default() },
                    ..DialogueChoice::default()
                });
            }
            Self {
                id: fields.read_required::<LowercaseString>("id").0,
                text_variants: ConditionalText::read_all(fields, "says", |_| ConditionalText::default()),
                speaker: fields.read_optional("speaker"),
                shop: fields.read_optional("shop"),
                opens_chest: fields.read_or_default("chest"),
                choices,
            }
        })
    }
}

impl FromNode for DialogueChoice {
    fn read<'a>(node: &SyntaxNode<'a>, reader: &mut RowReader<'a>) -> Option<Self> {
        reader.read_fields(node, |fields| {
            if fields.has_field("test") && !fields.has_field("once") {
                fields.report_error("test", "`test` requires `once`, or it could be retried until it succeeds");
            }
            if fields.has_field("fail") && !fields.has_field("test") {
                fields.report_error("fail", "`fail` requires `test`");
            }
            let conditions = Condition::read_untargeted(fields, "checks");
            Self {
                text: fields.read_required("text"),
                conditions: Condition::read_untargeted(fields, "when"),
                once_flag: fields.read_optional("once").map(|WrittenFlag(flag)| flag),
                skill_test: fields
                    .read_optional::<(_, BoundedInteger<-100, 100>)>("test")
                    .map(|(skill, bonus)| (skill, bonus.0)),
                success: DialogueBranch::read(fields, conditions),
                failure: fields
                    .read_nested("fail", |fields| DialogueBranch::read(fields, Vec::new()))
                    .unwrap_or_default(),
            }
        })
    }
}

#[derive(Debug, Serialize)]
pub struct Shop {
    pub name: DisplayName,
    /// The percent of an item's price that the shop pays for it. At most 100, so buying and reselling never profits.
    #[serde(rename = "pays")]
    pub buy_percent: i32,
    pub stock: Vec<ShopEntry>,
}

#[derive(Debug, Serialize)]
pub struct ShopEntry {
    pub item: Id<Item>,
    pub count: i32,
    #[serde(rename = "when")]
    pub conditions: Vec<Condition>,
}

impl Row for Shop {
    const TYPE_NAME: &str = "shop";
    const DIRECTORIES: &[&str] = &["shops"];

    fn get_table(tables: &Tables) -> &Table<Self> {
        &tables.shops
    }

    fn read(fields: &mut FieldReader) -> Self {
        Self {
            name: fields.read_required("name"),
            buy_percent: fields.read_integer("pays", 0..=100).unwrap_or(40),
            stock: fields.read_or_default("stock"),
        }
    }
}

impl FromNode for ShopEntry {
    fn read<'a>(node: &SyntaxNode<'a>, reader: &mut RowReader<'a>) -> Option<Self> {
        reader.read_fields(node, |fields| {
            let ProvidedItem(item) = fields.read_required("item");
            Self {
                item,
                count: fields.read_integer("count", 1..=1000).unwrap_or(1),
                conditions: Condition::read_untargeted(fields, "when"),
            }
        })
    }
}
