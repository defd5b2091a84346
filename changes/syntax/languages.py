"""The languages that are parsed, and what counts as a definition in each.

In a query, `@name` is the name and the other capture is the whole definition, called by its kind. `@owner` is the type
that it belongs to, where it does not stand inside that. If several patterns find one name, the first holds.
"""

from typing import NamedTuple


class Grammar(NamedTuple):
    module: str
    definitions: str
    function: str = "language"


_PYTHON = """
(class_definition name: (_) @name) @class
(function_definition name: (_) @name) @function
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @type
(module (expression_statement (assignment left: (identifier) @name) @variable))
"""
_SCRIPT = """
(class_declaration name: (_) @name) @class
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(method_definition name: (_) @name) @method
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression)]) @function
(pair key: (property_identifier) @name value: (function_expression)) @method
(assignment_expression left: (member_expression property: (_) @name)
  right: [(arrow_function) (function_expression)]) @function
(program (_ (variable_declarator name: (identifier) @name) @variable))
(export_statement (_ (variable_declarator name: (identifier) @name) @variable))
"""
_JAVASCRIPT = f"{_SCRIPT} (field_definition property: (_) @name value: (arrow_function)) @method"
_TYPESCRIPT = f"""{_SCRIPT}
(public_field_definition name: (_) @name value: (arrow_function)) @method
(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @enum
(enum_body name: (_) @name @variable)
(enum_assignment name: (_) @name) @variable
(internal_module name: (_) @name) @module
(function_signature name: (_) @name) @function
(method_signature name: (_) @name) @method
(abstract_method_signature name: (_) @name) @method
"""
_GO = """
(function_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name) @method
(method_elem name: (_) @name) @method
(type_spec name: (_) @name type: (struct_type)) @struct
(type_spec name: (_) @name type: (interface_type)) @interface
(type_spec name: (_) @name) @type
(type_alias name: (_) @name) @type
(source_file (const_declaration (const_spec (identifier) @name) @variable))
(source_file (var_declaration [(var_spec (identifier) @name) (var_spec_list (var_spec (identifier) @name))]) @variable)
"""
_JAVA = """
(class_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(annotation_type_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum
(method_declaration name: (_) @name) @method
(constructor_declaration name: (_) @name) @method
(field_declaration declarator: (variable_declarator name: (_) @name)) @variable
(constant_declaration declarator: (variable_declarator name: (_) @name)) @variable
(enum_constant name: (_) @name) @variable
"""
_RUST = """
(impl_item type: (_) @owner body: (declaration_list (function_item name: (_) @name) @method))
(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
(struct_item name: (_) @name) @struct
(union_item name: (_) @name) @struct
(enum_item name: (_) @name) @enum
(trait_item name: (_) @name) @interface
(type_item name: (_) @name) @type
(mod_item name: (_) @name) @module
(macro_definition name: (_) @name) @macro
(const_item name: (_) @name) @variable
(static_item name: (_) @name) @variable
(enum_variant name: (_) @name) @variable
"""
# A declarator wraps its name in any number of layers, which a query cannot say: see `_unwrap` in symbols.py.
_C = """
(function_definition declarator: (_) @name) @function
(struct_specifier name: (_) @name body: (_)) @struct
(union_specifier name: (_) @name body: (_)) @struct
(enum_specifier name: (_) @name body: (_)) @enum
(type_definition declarator: (_) @name) @type
(preproc_def name: (_) @name value: (_)) @macro
(preproc_function_def name: (_) @name) @macro
(declaration declarator: (function_declarator declarator: (identifier) @name)) @function
(declaration declarator: (_ (function_declarator declarator: (identifier) @name))) @function
(enumerator name: (_) @name) @variable
(translation_unit (declaration declarator: (_) @name) @variable)
(translation_unit (preproc_ifdef (declaration declarator: (_) @name) @variable))
"""
# The grammar takes `class EXPORTED Cart {}` for a function.
_CPP = f"""
(function_definition type: (class_specifier) declarator: (identifier) @name) @class
(function_definition type: (struct_specifier) declarator: (identifier) @name) @struct
{_C}
(class_specifier name: (_) @name body: (_)) @class
(namespace_definition name: (_) @name) @module
(declaration_list (declaration declarator: (_) @name) @variable)
(alias_declaration name: (_) @name) @type
(field_declaration declarator: (function_declarator declarator: (field_identifier) @name)) @method
(field_declaration declarator: (_ (function_declarator declarator: (field_identifier) @name))) @method
"""

GRAMMARS = {
    "Python": Grammar("tree_sitter_python", _PYTHON),
    "JavaScript": Grammar("tree_sitter_javascript", _JAVASCRIPT),
    "TypeScript": Grammar("tree_sitter_typescript", _TYPESCRIPT, "language_typescript"),
    "TSX": Grammar("tree_sitter_typescript", _TYPESCRIPT, "language_tsx"),
    "Go": Grammar("tree_sitter_go", _GO),
    "Java": Grammar("tree_sitter_java", _JAVA),
    "Rust": Grammar("tree_sitter_rust", _RUST),
    "C": Grammar("tree_sitter_c", _C),
    "C++": Grammar("tree_sitter_cpp", _CPP),
}
_ENDINGS = {
    "Python": "py pyi",
    "JavaScript": "js jsx mjs cjs",
    "TypeScript": "ts mts cts",
    "TSX": "tsx",
    "Go": "go",
    "Java": "java",
    "Rust": "rs",
    "C": "c",
    "C++": "cc cpp cxx h hh hpp hxx",  # a .h may be either, and this grammar reads both
}
_BY_ENDING = {ending: language for language, endings in _ENDINGS.items() for ending in endings.split()}


def language_of(path: str) -> str:
    """Empty if the file is in none of them."""
    _, dot, ending = path.rpartition(".")
    return _BY_ENDING.get(ending, "") if dot else ""
