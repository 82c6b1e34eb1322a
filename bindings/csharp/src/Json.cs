#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Runtime.Serialization.Json;
using System.Text;
using System.Xml;
using System.Xml.Linq;

namespace Townsfolk
{
    /// <summary>
    /// A value of the protocol. What is missing is null, so that a path can be followed without checks.
    /// It rests on the one JSON reader that .NET Standard 2.1 has without a package, which presents JSON as XML.
    /// </summary>
    public readonly struct Json
    {
        private readonly XElement? element;

        private Json(XElement? element) => this.element = element;

        /// <summary>Whether it is null or missing.</summary>
        public bool IsNull => element == null || Type == "null";

        /// <summary>Its text, unless it is no string.</summary>
        public string? Text => Type == "string" ? element!.Value : null;

        /// <summary>Its number, or 0 if it is none.</summary>
        public double Number => Type == "number" ? XmlConvert.ToDouble(element!.Value) : 0;

        /// <summary>Whether it is true.</summary>
        public bool IsTrue => Type == "boolean" && element!.Value == "true";

        /// <summary>The items of an array.</summary>
        public IEnumerable<Json> Items => Children.Select(child => new Json(child));

        /// <summary>The keys of an object.</summary>
        public IEnumerable<string> Keys => Children.Select(KeyOf);

        /// <summary>The value under a key of an object.</summary>
        public Json this[string key] => new Json(Children.FirstOrDefault(child => KeyOf(child) == key));

        /// <summary>An item of an array.</summary>
        public Json this[int index] => new Json(Children.ElementAtOrDefault(index));

        private string? Type => (string?)element?.Attribute("type");

        private IEnumerable<XElement> Children => element?.Elements() ?? XElement.EmptySequence;

        /// <summary>An object. Its values are null, strings, numbers, booleans, further Json, or sequences of these.</summary>
        public static Json Of(params (string Key, object? Value)[] fields)
        {
            var members = fields.Select(field => Element(Member, field.Value, new XAttribute("item", field.Key)));
            return new Json(new XElement("root", new XAttribute("type", "object"), members));
        }

        /// <summary>Reads JSON.</summary>
        public static Json Parse(string text)
        {
            using var reader = JsonReaderWriterFactory.CreateJsonReader(Encoding.UTF8.GetBytes(text), XmlDictionaryReaderQuotas.Max);
            return new Json(XElement.Load(reader, LoadOptions.PreserveWhitespace));
        }

        /// <summary>Writes it as JSON.</summary>
        public override string ToString()
        {
            using var bytes = new MemoryStream();
            using (var writer = JsonReaderWriterFactory.CreateJsonWriter(bytes, Encoding.UTF8, false))
                Element("root", this).WriteTo(writer);
            return Encoding.UTF8.GetString(bytes.ToArray());
        }

        /// <summary>The element for a key that need not be a name in XML, which is then in an attribute.</summary>
        private static readonly XName Member = XName.Get("item", "item");

        private static string KeyOf(XElement child) => (string?)child.Attribute("item") ?? child.Name.LocalName;

        private static XElement Element(XName name, object? value, XAttribute? key = null)
        {
            (string Type, object? Content) form = value switch
            {
                null => ("null", null),
                Json json => (json.Type ?? "null", json.element?.Nodes()),
                string text => ("string", text),
                bool truth => ("boolean", truth ? "true" : "false"),
                IEnumerable items => ("array", items.Cast<object?>().Select(item => Element("item", item))),
                IConvertible number => ("number", number.ToDouble(CultureInfo.InvariantCulture)),
                _ => throw new ArgumentException($"{value.GetType()} cannot be JSON; use an array, or Json.Of"),
            };
            return new XElement(name, key, new XAttribute("type", form.Type), form.Content);
        }
    }
}
