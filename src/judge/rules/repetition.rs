//! Rules about how a program repeats: by recursion, or by loops.

use super::code::{Breach, Code, breach};
use crate::source::syntax::Syntax;

impl<'a> Code<'a> {
    /// Whether a function can come back to itself. One that only passes on to an overload does not.
    fn recurs(&self, function: Syntax<'a>) -> bool {
        let parameters = |it: Syntax<'a>| {
            let mut lists = it
                .descendants()
                .filter(|node| node.kind().contains("parameter"));
            lists.next().map_or(0, |list| list.parts().len())
        };
        let (mut waiting, mut seen) = (vec![function], Vec::<Syntax>::new());
        while let Some(caller) = waiting.pop() {
            for name in Self::uses(caller, |name| self.functions.contains_key(name)) {
                let given = super::code::call_of(name)
                    .and_then(Syntax::call)
                    .map(|call| call.arguments.len());
                let namesakes = &self.functions[name.text()];
                let fits = |it: &&Syntax<'a>| {
                    namesakes.len() == 1
                        || !self.idiom.has_braces
                        || given == Some(parameters(**it))
                };
                for &callee in namesakes.iter().filter(fits) {
                    if callee.is(function) && given.is_some() {
                        return true;
                    } else if !seen.iter().any(|it| it.is(callee)) {
                        seen.push(callee);
                        waiting.push(callee);
                    }
                }
            }
        }
        false
    }

    pub fn not_recursive(&self, name: &'a str) -> Option<Breach> {
        let is_recursive = self
            .reachable(name, &[])
            .into_iter()
            .any(|it| self.recurs(it));
        (!is_recursive).then(|| {
            let message =
                format!("{name} must be recursive, and neither it nor a helper calls itself");
            breach(
                &format!("{name}-recursive"),
                format!("{name} is not recursive"),
                message,
                self.function(name),
            )
        })
    }

    pub fn loops(&self, names: &'a [String]) -> Vec<Breach> {
        let mut scope = Vec::from_iter(names.iter().flat_map(|name| self.reachable(name, &[])));
        if names.is_empty() {
            scope.extend(self.files.iter().map(|file| file.root()));
        }
        let nodes = scope.into_iter().flat_map(Syntax::descendants);
        let loops = nodes.filter(|node| node.is_loop() || node.kind() == "for_in_clause");
        loops
            .map(|node| {
                breach(
                    "loops",
                    "a loop is used where none is allowed",
                    "no loop is allowed here",
                    Some(node),
                )
            })
            .collect()
    }
}
