// The pages are made on the server. These modules send forms, keep pages up to date, and work reception's search box.
import "./forms.js";
import "./live.js";
import "./search.js";
