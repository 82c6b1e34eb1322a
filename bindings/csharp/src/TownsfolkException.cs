#nullable enable
using System;

namespace Townsfolk
{
    /// <summary>A command was refused, or a world could not be opened or run.</summary>
    public sealed class TownsfolkException : Exception
    {
        internal TownsfolkException(string? code, string? message) : base(message) => Code = code ?? "failed";

        /// <summary>The protocol's word for why, such as <c>invalid</c> or <c>busy</c>.</summary>
        public string Code { get; }
    }
}
