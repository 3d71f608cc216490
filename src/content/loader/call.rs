//! Reads a value with call syntax: `Name` or `Name(a, b)`.

use std::ops::RangeInclusive;

use super::{FromNode, RowReader, SyntaxNode, tree::NodeKind, values::ValueName};
use crate::content::{Tables, format_unknown_name};

pub struct CallReader<'r, 'a> {
    reader: &'r mut RowReader<'a>,
    node: &'r SyntaxNode<'a>,
    arguments: std::slice::Iter<'r, SyntaxNode<'a>>,
    usage: &'static str,
    read_count: usize,
}

type CallForm<T> = (&'static str, fn(&mut CallReader) -> Option<T>);

fn get_call_name(text: &str) -> &str {
    text.split('(').next().unwrap_or_default().trim()
}

impl<'r, 'a> CallReader<'r, 'a> {
    pub fn matches_any_form<T>(forms: &[CallForm<T>], node: &SyntaxNode) -> bool {
        forms.iter().any(|(usage, _)| get_call_name(usage).eq_ignore_ascii_case(get_call_name(node.span.text)))
    }

    /// Each of `forms` pairs a usage string, such as `Push(tiles)`, with the function that reads its arguments.
    pub fn read<T>(
        type_name: &str,
        forms: &[CallForm<T>],
        node: &'r SyntaxNode<'a>,
        reader: &'r mut RowReader<'a>,
    ) -> Option<T> {
        let name = get_call_name(node.span.text);
        let Some(&(usage, read)) = forms.iter().find(|(usage, _)| get_call_name(usage).eq_ignore_ascii_case(name))
        else {
            return reader.report_error(
                node,
                format_unknown_name(type_name, name, forms.iter().map(|(usage, _)| get_call_name(usage))),
            );
        };
        let arguments = match &node.kind {
            NodeKind::Items(arguments) => &arguments[..],
            NodeKind::Fields(named_arguments) if !named_arguments.is_empty() => {
                return reader.report_error(node, format!("arguments must be positional, not named: `{usage}`"));
            }
            _ => &[],
        };
        let mut call = Self { reader, node, arguments: arguments.iter(), usage, read_count: 0 };
        let value = read(&mut call)?;
        match call.arguments.next() {
            Some(argument) => call.reader.report_error(argument, format!("too many arguments for `{usage}`")),
            None => Some(value),
        }
    }

    /// Calls `read` on the next argument, which diagnostics identify by its parameter name in `usage`.
    fn read_argument<T>(&mut self, read: impl FnOnce(&SyntaxNode<'a>, &mut RowReader<'a>) -> Option<T>) -> Option<T> {
        let usage = self.usage;
        let Some(argument) = self.arguments.next() else {
            return self.reader.report_error(self.node, format!("too few arguments for `{usage}`"));
        };
        self.read_count += 1;
        let parameter = usage.split(['(', ',']).nth(self.read_count).unwrap_or_default();
        let parameter = parameter.trim_matches(|character: char| !character.is_alphabetic());
        self.reader.read_value(ValueName::from_parameter(parameter, get_call_name(usage)), argument, read)
    }

    pub fn read_required<T: FromNode>(&mut self) -> Option<T> {
        self.read_argument(T::read)
    }

    pub fn read_optional<T: FromNode>(&mut self) -> Option<T> {
        if self.arguments.len() == 0 { None } else { self.read_required() }
    }

    pub fn read_integer(&mut self, range: RangeInclusive<i32>) -> Option<i32> {
        self.read_argument(|argument, reader| argument.read_integer(range, reader))
    }

    pub fn read_integer_or(&mut self, default: i32, range: RangeInclusive<i32>) -> Option<i32> {
        if self.arguments.len() == 0 { Some(default) } else { self.read_integer(range) }
    }

    /// Runs `check` after all tables are read, and reports its error at this call.
    pub fn defer_check(&mut self, check: impl Fn(&Tables) -> Option<String> + 'static) {
        self.reader.defer_check(self.node, check);
    }
}
