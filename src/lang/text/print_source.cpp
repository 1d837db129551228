#include "lang/text/print_source.h"

#include "lang/text/diagnostic.h"
#include "lang/text/words.h"
#include "lang/text/writer.h"

namespace uir {
namespace {

void write_atom(Writer& writer, const Source& source, const Atom& atom) {
  switch (atom.kind) {
    case Atom::Kind::Name: writer.name(source.name_of(atom.value)); break;
    case Atom::Kind::Literal: writer.literal(atom.literal()); break;
    case Atom::Kind::Word: writer.word(source.at(atom.span)); break;
    case Atom::Kind::List:
      writer.open_list();
      for (const Atom& element : source.elements(atom)) write_atom(writer, source, element);
      writer.close_list();
      break;
  }
}

void write_attribute(Writer& writer, const Source& source, const Atom& atom) {
  std::string_view word = source.at(atom.span);
  const bool is_number = (atom.key == Key::Slot || atom.key == Key::Pop) && is_digits(word);
  if (is_number) word = without_leading_zeros(word);
  const bool is_default =
      (atom.key == Key::Pop && word == "1") || (atom.key == Key::Axis && word == "loop");
  if (is_default) return;
  writer.key(atom.key);
  if (is_number) {
    writer.word(word);
  } else {
    write_atom(writer, source, atom);
  }
}

void write_statement(Writer& writer, const Source& source, StatementId id) {
  const SourceStatement& statement = source.statements[id];
  if (statement.is_broken) {
    writer.begin_verbatim(printable(source.at(statement.span), SIZE_MAX));
    return;
  }
  if (statement.op == Op::Stack && statement.operands.count == 0 &&
      source.header.dialect == Dialect::Cmu10411) {
    writer.begin(source.name_of(id), Op::Const);
    writer.word("[]");
    return;
  }
  writer.begin(source.name_of(id), statement.op);
  for (const Atom& atom : source.operands(statement)) write_atom(writer, source, atom);
  for (const Key key : keys_of(statement.op, source.header.dialect)) {
    if (const Atom* atom = source.attribute(statement, key)) write_attribute(writer, source, *atom);
  }
}

}  // namespace

std::string print_source(const Source& source, const SourcePrintOptions& options) {
  Writer writer(source.header.dialect);
  if (!options.as_listing) {
    writer.header(source.header, &source, options.was_checked || source.was_checked);
  }
  for (StatementId id = 0; id < source.statements.size(); ++id) {
    const Annotation annotation = options.annotate ? options.annotate(id) : Annotation();
    if (source.marks.contains(id)) writer.marks(source.marks.at(id));
    if (options.as_listing) writer.verbatim(annotation.faults.empty() ? "   " : "=> ");
    write_statement(writer, source, id);
    writer.end(source.statements[id].line, annotation.comment);
    for (const std::string& fault : annotation.faults) writer.verbatim("     " + fault + "\n");
  }
  if (!options.as_listing) writer.trailer();
  return writer.take();
}

}  // namespace uir
