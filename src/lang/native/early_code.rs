//! Whether any of a program's own code can run while the loader is still at work.
//!
//! Such code would run once in a fork server, instead of once in each run.

use object::elf::{R_AARCH64_IRELATIVE, R_X86_64_IRELATIVE};
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection, ObjectSymbol, RelocationFlags, SymbolKind};

/// `is_sanitized`: the sanitizer starts itself from the one early entry that it may have.
pub fn has_none(program: &[u8], is_sanitized: bool) -> bool {
    let Ok(file) = ElfFile64::<Endianness>::parse(program) else {
        return false;
    };
    let early_bytes = file
        .section_by_name(".preinit_array")
        .map_or(0, |section| section.size());
    let has_resolver = file
        .dynamic_relocations()
        .into_iter()
        .flatten()
        .any(|(_, relocation)| {
            matches!(
                relocation.flags(),
                RelocationFlags::Elf {
                    r_type: R_X86_64_IRELATIVE | R_AARCH64_IRELATIVE
                }
            )
        });
    // Libraries call an exported function in place of their own. C++ exports the templates that it uses.
    let replaces_function = file.dynamic_symbols().any(|symbol| {
        let is_template =
            symbol.is_weak() && symbol.name().is_ok_and(|name| name.starts_with("_Z"));
        let is_ours = symbol.name().is_ok_and(|name| name.starts_with("__wrap_"));
        symbol.is_definition() && symbol.kind() == SymbolKind::Text && !is_template && !is_ours
    });
    early_bytes == if is_sanitized { 8 } else { 0 } && !has_resolver && !replaces_function
}
