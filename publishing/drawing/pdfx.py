"""What PDF/X-1a:2001 asks for beyond black ink, embedded fonts and a TrimBox."""

from typing import Any

from reportlab.pdfbase.pdfdoc import (
    PDFArray,
    PDFDate,
    PDFDictionary,
    PDFInfo,
    PDFName,
    PDFString,
)
from reportlab.pdfgen.canvas import Canvas


def declare_pdfx(canvas: Canvas, condition: str) -> None:
    """A condition that the ICC has registered is named, and needs no profile in the file."""
    document: Any = canvas._doc  # type: ignore[attr-defined]
    document.info.__class__ = _Info
    intent = {
        "Type": PDFName("OutputIntent"),
        "S": PDFName("GTS_PDFX"),
        "OutputConditionIdentifier": PDFString(condition),
        "RegistryName": PDFString("http://www.color.org"),
    }
    catalogue = document.Catalog
    catalogue.__Defaults__ = catalogue.__Defaults__ | {
        "OutputIntents": PDFArray([PDFDictionary(intent)])
    }


class _Info(PDFInfo):
    """reportlab's own information dictionary takes no further keys."""

    def format(self, document: Any) -> Any:
        made = PDFDate(ts=document._timeStamp)
        entries = {
            "Title": PDFString(self.title),
            "Creator": PDFString(self.creator),
            "Producer": PDFString(self.producer),
            "CreationDate": made,
            "ModDate": made,
            "Trapped": PDFName("False"),
            "GTS_PDFXVersion": PDFString("PDF/X-1:2001"),
            "GTS_PDFXConformance": PDFString("PDF/X-1a:2001"),
        }
        return PDFDictionary(entries).format(document)
