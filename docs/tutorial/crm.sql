-- The empty CRM that the bookshop moves to.

CREATE TABLE contacts (
    contact_id BIGINT PRIMARY KEY,
    full_name VARCHAR(100) NOT NULL,
    email_address VARCHAR(254),
    city VARCHAR(80),
    lifetime_value NUMERIC(12, 2)
);

CREATE TABLE purchases (
    purchase_id BIGINT PRIMARY KEY,
    contact_id BIGINT NOT NULL REFERENCES contacts (contact_id),
    purchased_at TIMESTAMP NOT NULL,
    amount NUMERIC(12, 2) NOT NULL,
    channel VARCHAR(20) NOT NULL
);
