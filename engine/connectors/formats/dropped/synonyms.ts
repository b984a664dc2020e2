/** Headings that often mean the same, without spaces or marks. */
const groups = `
  sku item itemno itemnumber itemcode itemid article articleno articlenumber artikel artikelnr artikelnummer artnr partno partnumber productcode productid code ref reference référence referencia código codice
  name title description desc productname itemname product bezeichnung beschreibung titel libellé désignation nom nombre descripción descrição nome descrizione naam omschrijving
  price unitprice cost unitcost netprice preis einzelpreis stückpreis prix prixunitaire precio preço prezzo prijs pris cena
  quantity qty count units pieces pcs stock onhand instock menge anzahl stück bestand quantité qté cantidad quantidade quantità aantal antal ilość
  amount total sum value betrag summe gesamt montant importe valor importo bedrag belopp kwota
  date day datum tag jour fecha data dato
  validfrom from since effective effectivedate startdate gültigab ab valabledu
  currency curr ccy währung devise moneda moeda valuta
  customer client customername kunde cliente klant kund
  supplier vendor lieferant fournisseur proveedor fornecedor fornitore leverancier
  order orderno ordernumber orderid po bestellung bestellnummer bestellnr auftrag commande pedido ordine
  invoice invoiceno invoicenumber rechnung rechnungsnummer facture factura fatura fattura factuur
  ean gtin upc barcode
  category group kategorie warengruppe catégorie categoría categoria
  unit uom einheit unité unidad unidade unità eenheid
  weight gewicht poids peso
  colour color farbe couleur cor colore kleur
  note notes comment comments remark remarks bemerkung kommentar remarque commentaire observaciones opmerking
  email mail emailaddress courriel correo
  phone tel telephone telefon téléphone teléfono
  city town ort stadt ville ciudad cidade città plaats
  country land pays país paese
  postcode zip zipcode postalcode plz codepostal`;

const meanings = new Map(
  groups
    .trim()
    .split("\n")
    .flatMap((line, group) =>
      line
        .trim()
        .split(" ")
        .map((word) => [word, group] as const),
    ),
);

/** A number that is the same for headings of one meaning, if the heading is known. A unit in brackets, a currency or "kg" does not count. */
export const meaningOf = (heading: string) =>
  meanings.get(
    heading
      .normalize("NFC")
      .toLowerCase()
      .replace(/\(.*\)|\[.*\]|\b(eur|usd|gbp|chf|kg)\b|[^\p{L}]/gu, ""),
  );
