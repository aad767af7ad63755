#include "xml/reader.hpp"
#include "xml/validator.hpp"

#include <assay/validator.hpp>

ASSAY_MANIFEST(R"(
name = "xml"
description = "Checks that XML is well formed and keeps its XSD, and reads it as a document"
codes = ["schema.content", "schema.digits", "schema.enum", "schema.fixed", "schema.invalid",
         "schema.key", "schema.length", "schema.namespace", "schema.nil", "schema.pattern",
         "schema.range", "schema.required", "schema.type", "schema.unique",
         "schema.unknown-attribute", "schema.unknown-element", "xml.attribute", "xml.character",
         "xml.declaration", "xml.depth", "xml.doctype", "xml.encoding", "xml.end-tag",
         "xml.expansion", "xml.no-root", "xml.outside-root", "xml.prefixes", "xml.reference",
         "xml.repeated-attribute", "xml.syntax", "xml.truncated", "xml.unknown-encoding",
         "xml.unknown-entity", "xml.unknown-prefix", "xml.unreadable", "xml.xsd"]
companions = ["xml/xerces.so"]

[formats.xml]
extensions = [".xml", ".xsd", ".xsl", ".xslt", ".svg", ".atom", ".gpx", ".kml", ".gml",
              ".tcx", ".xhtml", ".wsdl", ".rdf", ".opml", ".xlf", ".xliff", ".xbrl", ".graphml",
              ".rng", ".resx", ".xaml", ".csproj"]
untyped = true
repeats_keys = true
offers = ["validator", "reader"]
schema_language = "XSD"
proves = "The document is well-formed XML with declared namespaces; no DTD was applied."
advice = "Correct the markup at the place given, or export the file again if it was cut short."

[settings.allow_doctype]
default = true
description = "Whether a document may have a DOCTYPE. Nothing external is loaded either way"

[settings.namespaces]
default = true
description = "Whether names must keep the rules of XML namespaces, such as declared prefixes"
)");

using namespace assay;

ASSAY_OFFERS(sdk::validator<xml::validate>("xml"), sdk::reader<xml::read>("xml"))
